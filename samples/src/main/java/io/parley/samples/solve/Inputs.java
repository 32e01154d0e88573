package io.parley.samples.solve;

import io.parley.samples.sparse.Rows;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.ZipException;

/** Reads a system's two files, and refuses what conjugate gradient plainly cannot solve. */
final class Inputs {
  /** How far mirror images may differ, relative to the diagonal: rounding, and no more. */
  private static final double ASYMMETRY = 1e-12;

  private static final String INDEFINITE =
      "the matrix is not positive definite, which conjugate gradient needs: ";

  /** Makes something of an open file. */
  @FunctionalInterface
  interface Reading<T> {
    T from(Lines lines) throws IOException;
  }

  private Inputs() {}

  static <T> T read(Path file, Reading<T> reading) {
    // Not Files.newInputStream, whose available() fails on a pipe.
    try (InputStream bytes = new FileInputStream(file.toFile())) {
      return read(file.toString(), bytes, reading);
    } catch (IOException failure) {
      throw new BadInputException(
          file.toString(),
          0,
          Files.exists(file)
              ? "it cannot be read: " + failure.getMessage()
              : "there is no such file");
    }
  }

  static <T> T read(String name, InputStream bytes, Reading<T> reading) throws IOException {
    try (var lines = new Lines(name, bytes)) {
      return reading.from(lines);
    } catch (EOFException | ZipException _) {
      throw new BadInputException(
          name, 0, "the compressed file is truncated or damaged; get it again");
    } catch (OutOfMemoryError _) {
      throw new BadInputException(
          name, 0, "it does not fit in memory; raise the limit, as in -J-Xmx16g");
    }
  }

  static Rows matrix(Lines lines) throws IOException {
    var file = new MatrixMarket(lines, /* mayBeVector= */ false);
    long neededBytes = Entries.BYTES_EACH * file.entries;
    if (file.rows != file.columns) {
      throw lines.problem("the matrix is " + file.shape() + ", not square");
    } else if (file.entries < file.rows) {
      throw lines.problem(
          INDEFINITE
              + "the size line's "
              + file.entries
              + " entries cannot fill a diagonal of "
              + file.rows);
    } else if (!file.dense && neededBytes > Runtime.getRuntime().maxMemory()) {
      throw lines.problem(
          "the size line's "
              + file.entries
              + " entries do not fit in memory; if it is right, try -J-Xmx"
              + Math.ceilDiv(3 * neededBytes, 1 << 30)
              + "g");
    }
    Entries entries = file.readEntries();
    if (file.symmetric) {
      refuseBothTriangles(lines.file, entries, entries.assemble(file.rows));
      entries.mirror();
    }
    Rows matrix = entries.assemble(file.rows);
    check(lines.file, entries, matrix);
    return matrix;
  }

  /** A column or a row of so many numbers. */
  static double[] vector(Lines lines, int size) throws IOException {
    var file = new MatrixMarket(lines, /* mayBeVector= */ true);
    if (Math.min(file.rows, file.columns) != 1 || Math.max(file.rows, file.columns) != size) {
      throw lines.problem(
          "the right-hand side is " + file.shape() + ", but the matrix needs " + size + " x 1");
    }
    var vector = new double[size];
    Entries entries = file.readEntries();
    entries.forEach(
        (row, column, value) -> {
          vector[row + column] += value;
          if (Double.isInfinite(vector[row + column])) {
            throw overflow(
                lines.file, entries.lineOf(row, column), "b(" + (row + column + 1) + ")");
          }
        });
    return vector;
  }

  /** Mirroring would double such an element, and the file may not mean that. */
  private static void refuseBothTriangles(String file, Entries entries, Rows stored) {
    stored.forEach(
        (row, column, value) -> {
          if (row < column && stored.get(/* row= */ column, /* column= */ row) != 0) {
            throw new BadInputException(
                file,
                entries.lineOf(row, column),
                "both "
                    + name(row, column)
                    + " and "
                    + name(column, row)
                    + " are given, but a symmetric file holds one triangle; put 'general' in the"
                    + " banner");
          }
        });
  }

  private static void check(String file, Entries entries, Rows matrix) {
    double[] diagonal =
        IntStream.range(0, matrix.count()).mapToDouble(i -> matrix.get(i, i)).toArray();
    double[] roots = Arrays.stream(diagonal).map(Math::abs).map(Math::sqrt).toArray();
    matrix.forEach(
        (row, column, value) -> {
          double mirrored = matrix.get(/* row= */ column, /* column= */ row);
          if (Double.isInfinite(value)) {
            throw overflow(file, entries.lineOf(row, column), name(row, column));
          } else if (Math.abs(value - mirrored) > ASYMMETRY * roots[row] * roots[column]) {
            throw new BadInputException(
                file,
                entries.lineOf(row, column),
                "the matrix is not symmetric, which conjugate gradient needs: "
                    + name(row, column)
                    + " is "
                    + value
                    + ", but "
                    + name(column, row)
                    + " is "
                    + mirrored
                    + "; if only one triangle is stored, put 'symmetric' in the banner");
          }
        });
    for (int i = 0; i < diagonal.length; i++) {
      if (diagonal[i] <= 0) {
        throw new BadInputException(
            file, entries.lineOf(i, i), INDEFINITE + name(i, i) + " is " + diagonal[i]);
      }
    }
    matrix.forEach(
        (row, column, value) -> {
          if (row > column && Math.abs(value) > roots[row] * roots[column]) {
            throw new BadInputException(
                file,
                entries.lineOf(row, column),
                INDEFINITE
                    + "the square of "
                    + name(row, column)
                    + " exceeds "
                    + name(row, row)
                    + " times "
                    + name(column, column));
          }
        });
  }

  private static BadInputException overflow(String file, int line, String element) {
    return new BadInputException(
        file, line, "the entries for " + element + " add up to more than a double holds");
  }

  private static String name(int row, int column) {
    return "A(" + (row + 1) + "," + (column + 1) + ")";
  }
}
