package io.parley.samples.sparse;

import java.util.Arrays;

/** Rows of a sparse matrix: row r is the columns and values from {@code starts[r]} to the next. */
public final class Rows {
  final int[] starts;
  final int[] columns;
  final double[] values;

  /** Takes entries row by row. */
  public static final class Builder {
    private final int[] starts;
    private int[] columns;
    private double[] values;
    private int rows;
    private int entries;

    /** It grows if there are more entries than expected. */
    public Builder(int rowCount, int expectedEntries) {
      starts = new int[rowCount + 1];
      columns = new int[expectedEntries];
      values = new double[expectedEntries];
    }

    public void add(int column, double value) {
      if (entries == columns.length) {
        columns = Arrays.copyOf(columns, entries + entries / 2 + 16);
        values = Arrays.copyOf(values, columns.length);
      }
      columns[entries] = column;
      values[entries++] = value;
    }

    public void endRow() {
      starts[++rows] = entries;
    }

    public Rows build() {
      return new Rows(starts, columns, values);
    }
  }

  /** Is shown entries. */
  @FunctionalInterface
  public interface Visitor {
    void visit(int row, int column, double value);
  }

  Rows(int[] starts, int[] columns, double[] values) {
    this.starts = starts;
    this.columns = columns;
    this.values = values;
  }

  public int count() {
    return starts.length - 1;
  }

  public int entries() {
    return starts[count()];
  }

  /** For rows whose columns ascend. */
  public double get(int row, int column) {
    int at = Arrays.binarySearch(columns, starts[row], starts[row + 1], column);
    return at < 0 ? 0 : values[at];
  }

  public void forEach(Visitor visitor) {
    for (int row = 0; row < count(); row++) {
      for (int at = starts[row]; at < starts[row + 1]; at++) {
        visitor.visit(row, columns[at], values[at]);
      }
    }
  }

  /** Sets y to the product of these rows and x. */
  public void multiply(double[] x, double[] y) {
    for (int row = 0; row < count(); row++) {
      y[row] = times(row, x);
    }
  }

  double times(int row, double[] x) {
    double sum = 0;
    for (int at = starts[row], end = starts[row + 1]; at < end; at++) {
      sum += values[at] * x[columns[at]];
    }
    return sum;
  }
}
