package io.parley.internal.launcher.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LinePumpTest {
  private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
  private final List<IOException> failures = new ArrayList<>();

  @Test
  void anyBytesOfOneRankPassUnchanged() throws Exception {
    byte[] bytes = new byte[100_000];
    new Random(1).nextBytes(bytes);
    pump(new ByteArrayInputStream(bytes), console(false), 0);
    assertThat(screen.toByteArray()).isEqualTo(bytes);
  }

  @Test
  void linesWrittenInPiecesByManyRanksStayWhole() throws Exception {
    Console console = console(false);
    var pumps = new ArrayList<LinePump>();
    var expected = new ArrayList<String>();
    for (int rank = 0; rank < 4; rank++) {
      String line = String.valueOf(rank).repeat(20_000);
      expected.addAll(Collections.nCopies(50, line));
      pumps.add(LinePump.start(pieces((line + "\n").repeat(50)), console, rank));
    }
    for (LinePump pump : pumps) {
      pump.awaitDrained();
    }
    assertThat(screen.toString(ISO_8859_1).lines().sorted()).isEqualTo(expected);
  }

  @Test
  void anUnfinishedLastLineIsNotJoinedToAnotherRanks() throws Exception {
    Console console = console(true);
    pump(pieces("one\n\nt", "wo"), console, 0);
    pump(pieces("three\r\n"), console, 1);
    assertThat(screen.toString(ISO_8859_1)).isEqualTo("[0] one\n[0] \n[0] two\n[1] three\r\n");
  }

  @Test
  void aLineOverTheLimitArrivesWithOneTag() throws Exception {
    String line = "x".repeat(Lines.MAX_BYTES + 5) + "\n";
    pump(pieces(line), console(true), 7);
    assertThat(screen.toString(ISO_8859_1).equals("[7] " + line)).isTrue();
  }

  @Test
  void aBrokenConsoleIsReportedOnceAndTheRankIsStillDrained() throws Exception {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    InputStream source = pieces("one\n", "two\n");
    pump(source, new Console(closed, false, failures::add), 0);
    assertThat(failures).hasSize(1);
    assertThat(source.read()).isEqualTo(-1);
  }

  @Test
  void aRedrawnLineShowsAtOnceAndACutLineGetsNoSecondEnd() {
    Console console = console(false);
    var bar = new Lines(console, 0);
    var other = new Lines(console, 1);
    bar.write("\r10%".getBytes(ISO_8859_1), 0, 4);
    other.write("half".getBytes(ISO_8859_1), 0, 4);
    assertThat(screen.toString(ISO_8859_1)).isEqualTo("\r10%");
    other.write('\n');
    bar.write('\n');
    bar.write('x');
    assertThat(screen.toString(ISO_8859_1)).isEqualTo("\r10%\nhalf\n");
  }

  private Console console(boolean tagged) {
    return new Console(screen, tagged, failures::add);
  }

  private static void pump(InputStream source, Console console, int rank) throws Exception {
    LinePump.start(source, console, rank).awaitDrained();
  }

  /** No read returns bytes of two pieces. */
  private static InputStream pieces(String... pieces) {
    return new SequenceInputStream(
        Collections.enumeration(
            Arrays.stream(pieces)
                .map(piece -> new ByteArrayInputStream(piece.getBytes(ISO_8859_1)))
                .toList()));
  }
}
