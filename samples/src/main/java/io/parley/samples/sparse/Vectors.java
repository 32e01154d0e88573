package io.parley.samples.sparse;

/** Arithmetic on one rank's part of vectors of equal length. */
public final class Vectors {
  private Vectors() {}

  public static double dot(double[] x, double[] y) {
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      sum += x[i] * y[i];
    }
    return sum;
  }

  /** Sets {@code into} to x + factor · y. It may be either of them. */
  public static void addScaled(double[] x, double factor, double[] y, double[] into) {
    for (int i = 0; i < x.length; i++) {
      into[i] = x[i] + factor * y[i];
    }
  }
}
