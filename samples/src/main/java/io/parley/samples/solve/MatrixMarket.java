package io.parley.samples.solve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.Locale;

/** A Matrix Market file of real numbers whose header has been read. */
final class MatrixMarket {
  /** Of rows, columns and entries. Mirrored, the entries must still fit an array. */
  static final int LIMIT = 700_000_000;

  private static final String EXAMPLE = "'%%MatrixMarket matrix coordinate real general'";

  final int rows;
  final int columns;

  /** How many the size line promises. */
  final long entries;

  /** Whether only one triangle is stored. */
  final boolean symmetric;

  /** Whether every element is stored, without its indices. */
  final boolean dense;

  private final Lines lines;
  private final Numbers numbers;

  private final boolean pattern;

  /** Whether sizes and indices name no column, as only a vector's banner allows. */
  private final boolean oneIndex;

  MatrixMarket(Lines lines, boolean mayBeVector) throws IOException {
    this.lines = lines;
    this.numbers = new Numbers(lines);
    List<String> banner =
        lines.next(false).stream().map(word -> word.toLowerCase(Locale.ROOT)).toList();
    boolean vector = mayBeVector && banner.size() >= 4 && banner.get(1).equals("vector");
    // Some libraries write no symmetry for a vector.
    String symmetry = banner.size() > 4 ? banner.get(4) : "general";
    if (banner.size() < (vector ? 4 : 5) || !banner.getFirst().matches("%+matrixmarket")) {
      throw lines.problem(
          (banner.isEmpty() ? "the file is empty" : "this is no Matrix Market banner")
              + "; the first line must be like "
              + EXAMPLE
              + (lines.file.matches(".*\\.(tar|tar\\.gz|tgz|zip)")
                  ? ", so unpack the archive"
                  : ""));
    }
    if (banner.get(3).equals("complex")) {
      throw lines.problem("the matrix is complex, and only real ones can be solved");
    } else if (symmetry.equals("skew-symmetric")) {
      throw lines.problem(
          "the matrix is skew-symmetric, so not symmetric, which conjugate gradient needs");
    }
    String _ =
        mayBeVector ? oneOf(banner.get(1), "matrix", "vector") : oneOf(banner.get(1), "matrix");
    dense = oneOf(banner.get(2), "coordinate", "array").equals("array");
    pattern = oneOf(banner.get(3), "real", "double", "integer", "pattern").equals("pattern");
    symmetric = !oneOf(symmetry, "general", "symmetric", "hermitian").equals("general");
    if (dense && pattern) {
      throw lines.problem("an array has values, so it cannot be a pattern; use real or integer");
    }

    List<String> size = lines.next(true);
    if (size.isEmpty()) {
      throw lines.problem("the file is truncated: it ends before its size line");
    }
    int matrixWords = dense ? 2 : 3;
    oneIndex = vector && size.size() != matrixWords;
    expect(
        size,
        oneIndex ? matrixWords - 1 : matrixWords,
        "a size line: "
            + (oneIndex
                ? dense ? "a length" : "a length and entries"
                : dense ? "rows and columns" : "rows, columns and entries"));
    rows = numbers.whole(size.get(0), "size line's row count", 1, LIMIT);
    columns = oneIndex ? 1 : numbers.whole(size.get(1), "size line's column count", 1, LIMIT);
    if (symmetric && rows != columns) {
      throw lines.problem(
          "the matrix is " + shape() + ", not square, yet the banner calls it symmetric");
    }
    entries =
        !dense
            ? numbers.whole(size.getLast(), "size line's entry count", 0, LIMIT)
            : symmetric ? rows * (rows + 1L) / 2 : (long) rows * columns;
    if (entries > LIMIT) {
      throw lines.problem("the size line promises " + entries + " entries; the limit is " + LIMIT);
    }
  }

  /** Writes a column vector with all its digits. */
  static void write(double[] vector, OutputStream out) throws IOException {
    var text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    text.write("%%MatrixMarket matrix array real general\n" + vector.length + " 1\n");
    for (double value : vector) {
      text.write(value + "\n");
    }
    text.flush();
  }

  String shape() {
    return rows + " x " + columns;
  }

  /** The rest of the file. Zeros are left out of an array. */
  Entries readEntries() throws IOException {
    var read = new Entries();
    for (int i = 0, row = 0, column = 0; i < entries; i++) {
      List<String> words = lines.next(true);
      if (words.isEmpty()) {
        throw lines.problem(
            "the file is truncated, or its size line is wrong: it ends after "
                + i
                + " of "
                + entries
                + " entries");
      } else if (dense) {
        expect(words, 1, "one value");
        double value = numbers.real(words.getFirst());
        if (value != 0) {
          read.add(row, column, value, lines.number());
        }
        if (++row == rows) {
          column++;
          row = symmetric ? column : 0;
        }
      } else {
        expect(
            words,
            (oneIndex ? 1 : 2) + (pattern ? 0 : 1),
            oneIndex
                ? pattern ? "an index" : "an index and a value"
                : pattern ? "a row and a column" : "a row, a column and a value");
        read.add(
            numbers.whole(words.get(0), "row index", 1, rows) - 1,
            oneIndex ? 0 : numbers.whole(words.get(1), "column index", 1, columns) - 1,
            pattern ? 1 : numbers.real(words.getLast()),
            lines.number());
      }
    }
    if (!lines.next(true).isEmpty()) {
      throw lines.problem(
          "there are more than the "
              + entries
              + " entries that the size line promises; correct it");
    }
    return read;
  }

  private void expect(List<String> words, int count, String what) {
    if (words.size() != count) {
      throw lines.problem(
          "expected "
              + what
              + ", but found "
              + Numbers.quote(String.join(" ", words))
              + (words.size() < count ? "; is the file truncated?" : ""));
    }
  }

  private String oneOf(String word, String... choices) {
    if (!List.of(choices).contains(word)) {
      throw lines.problem(
          "the banner has " + Numbers.quote(word) + " in place of " + String.join(" or ", choices));
    }
    return word;
  }
}
