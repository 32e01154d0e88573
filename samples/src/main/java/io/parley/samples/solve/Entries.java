package io.parley.samples.solve;

import io.parley.samples.sparse.Rows;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A file's entries in the order read, each with its line. Indices count from 0. */
final class Entries {
  /** With the copies that assembling makes. */
  static final int BYTES_EACH = 48;

  private int[] rows = new int[16];
  private int[] columns = new int[16];
  private double[] values = new double[16];
  private int[] lines = new int[16];
  private int count;

  /** Grows by what is really there, since a size line may promise anything. */
  void add(int row, int column, double value, long line) {
    if (count == rows.length) {
      int room = count + count / 2;
      rows = Arrays.copyOf(rows, room);
      columns = Arrays.copyOf(columns, room);
      values = Arrays.copyOf(values, room);
      lines = Arrays.copyOf(lines, room);
    }
    rows[count] = row;
    columns[count] = column;
    values[count] = value;
    lines[count++] = line > Integer.MAX_VALUE ? 0 : (int) line;
  }

  void forEach(Rows.Visitor visitor) {
    for (int i = 0; i < count; i++) {
      visitor.visit(rows[i], columns[i], values[i]);
    }
  }

  /** Adds the mirror image of each entry that is off the diagonal. */
  void mirror() {
    for (int i = count - 1; i >= 0; i--) {
      if (rows[i] != columns[i]) {
        add(columns[i], rows[i], values[i], lines[i]);
      }
    }
  }

  /** Where this element was last given, or 0. */
  int lineOf(int row, int column) {
    return IntStream.range(0, count)
        .filter(i -> rows[i] == row && columns[i] == column)
        .map(i -> lines[i])
        .max()
        .orElse(0);
  }

  /** As a square matrix, with ascending columns, duplicates summed, and no zeros. */
  Rows assemble(int size) {
    int[] order = sortBy(rows, size, sortBy(columns, size, IntStream.range(0, count).toArray()));
    var matrix = new Rows.Builder(size, count);
    for (int row = 0, at = 0; row < size; row++) {
      while (at < count && rows[order[at]] == row) {
        int column = columns[order[at]];
        double sum = 0;
        for (; at < count && rows[order[at]] == row && columns[order[at]] == column; at++) {
          sum += values[order[at]];
        }
        if (sum != 0) {
          matrix.add(column, sum);
        }
      }
      matrix.endRow();
    }
    return matrix.build();
  }

  /** A counting sort, which is stable and takes linear time. */
  private static int[] sortBy(int[] keys, int bound, int[] order) {
    var next = new int[bound + 1];
    for (int entry : order) {
      next[keys[entry] + 1]++;
    }
    for (int key = 0; key < bound; key++) {
      next[key + 1] += next[key];
    }
    var sorted = new int[order.length];
    for (int entry : order) {
      sorted[next[keys[entry]]++] = entry;
    }
    return sorted;
  }
}
