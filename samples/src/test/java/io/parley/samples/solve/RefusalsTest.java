package io.parley.samples.solve;

import static io.parley.samples.solve.Texts.file;
import static io.parley.samples.solve.Texts.read;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          coordinate real                                                   | 1 | no Matrix Market banner
          coordinate complex hermitian / 1 1 1 / 1 1 1 0                    | 1 | is complex
          coordinate real skew-symmetric / 2 2 1 / 2 1 1                    | 1 | not symmetric
          sparse real general                                               | 1 | 'sparse' in place of coordinate or array
          coordinate float general                                          | 1 | 'float' in place of real
          coordinate real lower                                             | 1 | 'lower' in place of general
          array pattern general                                             | 1 | cannot be a pattern
          coordinate real general                                           | 1 | ends before its size line
          coordinate real general / 2 2                                     | 2 | rows, columns and entries
          array real general / 2 2 4                                        | 2 | a size line: rows and columns
          coordinate real general / 0 0 0                                   | 2 | row count is '0'
          coordinate real general / 2 -2 2                                  | 2 | column count is '-2'
          coordinate real general / 2 2 99999999999999999999                | 2 | entry count
          coordinate real general / 9999999999 9999999999 1                 | 2 | row count
          coordinate real general / 600000000 600000000 1 / 1 1 1           | 2 | cannot fill a diagonal
          coordinate real general / 2 2 600000000                           | 2 | do not fit in memory
          array real general / 100000 100000                                | 2 | promises 10000000000 entries
          array real general / 20000 20000 / 1                              | 3 | ends after 1 of 400000000
          coordinate real general / 2 3 3                                   | 2 | 2 x 3, not square
          array real symmetric / 3 2                                        | 2 | 3 x 2, not square
          coordinate real general / 2 2 2 / 1 1 1                           | 3 | truncated
          coordinate real general / 2 2 2 / 1 1 1 / 2 2                     | 4 | truncated
          coordinate real general / 1 1 1 / 1 1 1 / 1 1 1                   | 4 | more than the 1 entries
          coordinate real general / 1 1 1 / 1 1 1 0                         | 3 | found '1 1 1 0'
          coordinate pattern general / 1 1 1 / 1 1 5                        | 3 | expected a row and a column
          array real general / 2 2 / 1 0 / 0 1                              | 3 | expected one value
          coordinate real general / 2 2 2 / 0 0 1                           | 3 | row index is '0'
          coordinate real general / 2 2 2 / 1 3 1                           | 3 | column index is '3'
          coordinate real general / 2 2 2 / 1.5 1 1                         | 3 | row index is '1.5'
          coordinate real general / 1 1 1 / 1 1 NaN                         | 3 | not a finite number
          coordinate real general / 1 1 1 / 1 1 1f                          | 3 | not a finite number
          coordinate real general / 1 1 1 / 1 1 12-100                      | 3 | not a finite number
          coordinate real general / 1 1 1 / 1 1 1,5                         | 3 | use a decimal point
          coordinate real general / 1 1 1 / 1 1 1e999                       | 3 | too large
          coordinate real general / 1 1 2 / 1 1 1e308 / 1 1 1e308           | 4 | A(1,1) add up to more
          coordinate real general / 2 2 3 / 1 1 4 / 2 1 1 / 2 2 4           | 4 | A(2,1) is 1.0, but A(1,2) is 0.0
          coordinate real symmetric / 2 2 3 / 1 1 4 / 2 1 1 / 1 2 1         | 5 | holds one triangle
          coordinate real general / 2 2 2 / 1 1 4 / 2 2 -4                  | 4 | A(2,2) is -4.0
          coordinate real general / 2 2 2 / 1 1 0 / 2 2 4                   | 3 | not positive definite
          coordinate real symmetric / 2 2 2 / 1 1 4 / 2 1 1                 | 0 | A(2,2) is 0.0
          coordinate real symmetric / 2 2 3 / 1 1 1 / 2 1 3 / 2 2 4         | 4 | square of A(2,1) exceeds
          """)
  void aMatrixIsRefusedWithTheCauseAndTheLine(String shorthand, int line, String cause) {
    assertRefused(() -> read(file(shorthand), Inputs::matrix), line, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          array real general / 3 1 / 1 / 2 / 3                    | 2 | is 3 x 1, but the matrix needs 2 x 1
          array real general / 2 2                                | 2 | is 2 x 2
          array real general / 2 1 / 1                            | 3 | truncated
          coordinate real general / 2 1 2 / 2 1 1e308 / 2 1 1e308 | 4 | b(2) add up to more
          """)
  void soIsARightHandSide(String shorthand, int line, String cause) {
    assertRefused(() -> read(file(shorthand), lines -> Inputs.vector(lines, 2)), line, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          array real general / 3 / 1 / 2 / 3      | 2 | is 3 x 1, but the matrix needs 2 x 1
          array real general / 2 1 2              | 2 | a size line: a length
          coordinate real general / 2 1 / 3 1.5   | 3 | index
          coordinate real general / 2 1 / 1 1 1.5 | 3 | an index and a value
          """)
  void soIsAVector(String shorthand, int line, String cause) {
    String text = file(shorthand).replace(" matrix ", " vector ");
    assertRefused(() -> read(text, lines -> Inputs.vector(lines, 2)), line, cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void linesAreCountedAsAnEditorDoes(String lineEnd) {
    String text = file("coordinate real general\n% note\n\n1 1 1\n\n1 1 x").replace("\n", lineEnd);
    assertRefused(() -> read(text, Inputs::matrix), 6, "'x'");
  }

  @Test
  void whatIsNoMatrixMarketFileIsToldSo(@TempDir Path directory) {
    assertRefused(() -> read("", Inputs::matrix), 0, "is empty");
    assertRefused(() -> read("1,2\n3,4\n", Inputs::matrix), 1, "no Matrix Market banner");
    assertRefused(() -> read(new byte[5000], Inputs::matrix), 1, "over 1024 characters");
    assertRefused(
        () -> read("%%MatrixMarket vector array real general", Inputs::matrix),
        1,
        "'vector' in place of matrix");
    assertThatThrownBy(
            () ->
                Inputs.read(
                    "a.tar.gz",
                    new ByteArrayInputStream("a/a.mtx".getBytes(UTF_8)),
                    Inputs::matrix))
        .hasMessageContaining("unpack the archive");
    assertThatThrownBy(() -> Inputs.read(directory.resolve("absent"), Inputs::matrix))
        .hasMessageContaining("no such file");
    assertThatThrownBy(() -> Inputs.read(directory, Inputs::matrix))
        .hasMessageContaining("cannot be read");
  }

  @Test
  void aCompressedFileThatIsCutAnywhereOrSpoiltIsRefused() throws IOException {
    byte[] whole = Texts.gzip(file("array real general / 1 1 / 4"));
    for (int length = 2; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertRefused(() -> read(cut, Inputs::matrix), 0, "truncated or damaged");
    }
    whole[whole.length - 6]++; // In the checksum.
    assertRefused(() -> read(whole, Inputs::matrix), 0, "truncated or damaged");
  }

  @Test
  void aMessageCarriesNoControlCharacters() {
    String text = file("array real general / 1 1 / " + (char) 0x1b + "[2J");
    assertRefused(() -> read(text, Inputs::matrix), 3, "'?[2J'");
  }

  private static void assertRefused(ThrowingCallable reading, int line, String cause) {
    assertThatThrownBy(reading)
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith("%s", line == 0 ? "a.mtx: " : "a.mtx, line " + line + ": ")
        .hasMessageContaining(cause);
  }
}
