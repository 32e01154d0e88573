package io.parley.samples.solve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.sparse.Rows;
import java.io.IOException;
import java.util.List;

/** A fuzz target. Any bytes give a sound matrix or vector, or a {@link BadInputException}. */
public final class ReaderFuzzer {
  /** An input's first byte picks one, so that little of the search is spent on spelling. */
  private static final List<String> BEGINNINGS =
      List.of(
          "",
          Texts.file("coordinate real general"),
          Texts.file("coordinate real symmetric"),
          Texts.file("coordinate pattern symmetric"),
          Texts.file("array real general"),
          Texts.file("array integer symmetric"));

  private ReaderFuzzer() {}

  /** Jazzer's way in. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length > 0) {
      String beginning = BEGINNINGS.get(Math.floorMod(input[0], BEGINNINGS.size()));
      boolean _ =
          isAccepted(
              (beginning + new String(input, 1, input.length - 1, ISO_8859_1))
                  .getBytes(ISO_8859_1));
    }
  }

  static boolean isAccepted(byte[] file) throws IOException {
    return isAccepted(file, lines -> checked(Inputs.matrix(lines)))
        || isAccepted(file, lines -> checked(Inputs.vector(lines, 2)));
  }

  private static boolean isAccepted(byte[] file, Inputs.Reading<Object> reading)
      throws IOException {
    try {
      Object _ = Texts.read(file, reading);
      return true;
    } catch (BadInputException refusal) {
      // The reader turns an OutOfMemoryError into this, but a small file must not cause one.
      assertThat(refusal).hasMessageNotContaining("it does not fit in memory");
      return false;
    }
  }

  private static Rows checked(Rows matrix) {
    matrix.forEach(
        (_, column, value) -> {
          assertThat(column).isBetween(0, matrix.count() - 1);
          assertThat(value).isFinite().isNotZero();
        });
    for (int row = 0; row < matrix.count(); row++) {
      assertThat(matrix.get(row, row)).isPositive();
    }
    return matrix;
  }

  private static double[] checked(double[] vector) {
    for (double value : vector) {
      assertThat(value).isFinite();
    }
    return vector;
  }
}
