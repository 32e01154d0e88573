package io.parley.samples.solve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ReaderFuzzTest {
  private static final int RUNS = 4000;
  private static final List<String> PIECES =
      List.of(
          "",
          " ",
          "\n",
          "\r",
          "%",
          "-",
          ".",
          "0",
          "1",
          "2",
          "e",
          "D",
          "e308",
          "9999999",
          "2147483648");

  @Test
  void spoiltFilesAreReadOrRefused() throws IOException {
    List<String> forms = AcceptedFormsTest.forms().filter(form -> form.length() < 1000).toList();
    var random = new Random(1);
    int accepted = 0;
    for (int run = 0; run < RUNS; run++) {
      var text = new StringBuilder(forms.get(random.nextInt(forms.size())));
      for (int edits = random.nextInt(3); edits >= 0; edits--) {
        int at = text.length() - 1 - random.nextInt(text.length() / 2);
        text.replace(at, at + random.nextInt(3), PIECES.get(random.nextInt(PIECES.size())));
      }
      byte[] file = run % 4 == 0 ? Texts.gzip(text.toString()) : text.toString().getBytes(UTF_8);
      if (random.nextInt(3) == 0) {
        file[random.nextInt(file.length)] = (byte) random.nextInt();
      }
      accepted += ReaderFuzzer.isAccepted(file) ? 1 : 0;
    }
    assertThat(accepted).as("both outcomes are reached").isBetween(RUNS / 100, RUNS / 2);
  }
}
