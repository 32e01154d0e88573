package io.parley.samples.solve;

import static io.parley.samples.solve.Texts.file;
import static io.parley.samples.solve.Texts.read;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.sparse.Rows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AcceptedFormsTest {
  private static final String PLAIN =
      file("coordinate real symmetric / 3 3 4 / 1 1 4 / 2 1 -1 / 2 2 5 / 3 3 6");

  static Stream<String> forms() {
    return Stream.of(
        PLAIN,
        file("coordinate real symmetric / 3 3 4 / 3 3 6 / 1 2 -1 / 2 2 5 / 1 1 4"),
        file("coordinate integer general / 3 3 5 / 1 1 4 / 2 1 -1 / 1 2 -1 / 2 2 5 / 3 3 6"),
        file(
            "coordinate real symmetric / 3 3 6 / 1 1 1.5 / 2 1 -3 / 2 2 5 / 3 3 6 / 1 1 2.5 / 2 1"
                + " 2"),
        file(
            "coordinate real symmetric / 3 3 7 / 1 1 4 / 2 1 -1 / 2 2 5 / 3 3 6 / 3 1 0 / 3 2 1 / 3"
                + " 2 -1"),
        file(
            "coordinate double hermitian / 3 3 4 / 1 1 .4D+01 / 2 1 -1d0 / 2 2 +5. / 3 3 60.0-001"),
        file("coordinate real symmetric / 3.0 3e0 4 / 1.0 1.0 4E0 / 02 +1 -1 / 2 2 5 / 3 3 6"),
        file("array real general / 3 3 / 4 / -1 / 0 / -1 / 5 / 0 / 0 / 0 / 6"),
        file("array integer symmetric / 3 3 / 4 / -1 / 0 / 5 / 0 / 6"),
        PLAIN.toUpperCase(Locale.ROOT),
        PLAIN.toLowerCase(Locale.ROOT),
        PLAIN.strip(),
        PLAIN.substring(1),
        PLAIN + (char) 0x1a,
        (char) 0xfeff + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(' ', '\t'),
        PLAIN.replace(' ', (char) 0xa0),
        "\n" + PLAIN.replace("\n", "  \n\n  "),
        PLAIN.replace("\n", "\n% 1 1 9\n"),
        PLAIN.replace("-1\n", "-1 %" + "x".repeat(100_000) + "\n"));
  }

  @ParameterizedTest(name = "form {index}")
  @MethodSource("forms")
  void everyFormGivesTheSameMatrixPlainOrCompressed(String text) throws IOException {
    assertIsTheMatrix(read(text, Inputs::matrix));
    assertIsTheMatrix(read(Texts.gzip(text), Inputs::matrix));
  }

  @Test
  void soDoOtherEncodings() throws IOException {
    assertIsTheMatrix(read(((char) 0xfeff + PLAIN).getBytes(UTF_16LE), Inputs::matrix));
    assertIsTheMatrix(read(((char) 0xfeff + PLAIN).getBytes(UTF_16BE), Inputs::matrix));
    assertIsTheMatrix(
        read(PLAIN.replace("\n", "\n% Société\n").getBytes(ISO_8859_1), Inputs::matrix));
  }

  @Test
  void aPatternHoldsOnes() throws IOException {
    assertThat(
            elements(
                read(file("coordinate pattern general / 2 2 3 / 2 2 / 1 1 / 2 2"), Inputs::matrix)))
        .containsExactly("0 0 1.0", "1 1 2.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array real general / 3 1 / 7 / 0 / -2",
        "array integer general / 1 3 / 7 / 0 / -2",
        "coordinate real general / 3 1 2 / 3 1 -2 / 1 1 7",
        "coordinate real general / 1 3 3 / 1 3 -2 / 1 1 3 / 1 1 4"
      })
  void aRightHandSideIsAColumnOrARow(String shorthand) throws IOException {
    double[] vector = read(file(shorthand), lines -> Inputs.vector(lines, 3));
    assertThat(vector).containsExactly(7, 0, -2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "array real general / 3 / 7 / 0 / -2",
        "array real / 3 / 7 / 0 / -2",
        "array integer general / 3 1 / 7 / 0 / -2",
        "coordinate real general / 3 2 / 3 -2 / 1 7",
        "coordinate real / 3 3 / 3 -2 / 1 3 / 1 4",
        "coordinate real general / 3 1 2 / 3 1 -2 / 1 1 7"
      })
  void aRightHandSideMayHaveTheBannerOfAVector(String shorthand) throws IOException {
    double[] vector =
        read(file(shorthand).replace(" matrix ", " vector "), lines -> Inputs.vector(lines, 3));
    assertThat(vector).containsExactly(7, 0, -2);
  }

  @Test
  void aWrittenVectorIsReadBackToTheLastBit() throws IOException {
    double[] vector = {Math.PI, -1e-300, Double.MAX_VALUE, Double.MIN_VALUE, 0};
    var bytes = new ByteArrayOutputStream();
    MatrixMarket.write(vector, bytes);
    double[] back = read(bytes.toByteArray(), lines -> Inputs.vector(lines, vector.length));
    assertThat(back).containsExactly(vector);
  }

  private static void assertIsTheMatrix(Rows matrix) {
    assertThat(elements(matrix))
        .containsExactly("0 0 4.0", "0 1 -1.0", "1 0 -1.0", "1 1 5.0", "2 2 6.0");
  }

  private static List<String> elements(Rows matrix) {
    var elements = new ArrayList<String>();
    matrix.forEach((row, column, value) -> elements.add(row + " " + column + " " + value));
    return elements;
  }
}
