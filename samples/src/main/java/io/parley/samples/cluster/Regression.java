package io.parley.samples.cluster;

/** The learning problem: least squares, in which each worker has one observation of each weight. */
final class Regression {
  static final int WEIGHTS = 1 << 22;
  static final int WORKERS = 2;

  private static final double RATE = 0.8;

  private Regression() {}

  static void gradient(int worker, double[] model, double[] into) {
    for (int i = 0; i < WEIGHTS; i++) {
      into[i] = slope(worker, i, model[i]);
    }
  }

  static void descend(double[] model, double[] gradient) {
    for (int i = 0; i < WEIGHTS; i++) {
      model[i] -= RATE * gradient[i];
    }
  }

  static double largestError(double[] model) {
    double largest = 0;
    for (int i = 0; i < WEIGHTS; i++) {
      largest = Math.max(largest, Math.abs(model[i] - truth(i)));
    }
    return largest;
  }

  /** What one JVM learns alone. A step that was lost or taken twice would change its bits. */
  static double[] trainAlone(int steps) {
    var model = new double[WEIGHTS];
    for (int step = 0; step < steps; step++) {
      for (int i = 0; i < WEIGHTS; i++) {
        model[i] -= RATE * (slope(0, i, model[i]) + slope(1, i, model[i]));
      }
    }
    return model;
  }

  private static double slope(int worker, int weight, double value) {
    double input = 0.5 + noise(weight, worker + 1) / 2;
    return input * (value * input - truth(weight) * input);
  }

  private static double truth(int weight) {
    return 2 * noise(weight, 0) - 1;
  }

  /** From 0 to 1, and the same in every JVM. */
  private static double noise(int weight, int series) {
    int mixed = (3 * weight + series) * 0x9E3779B9;
    return (((mixed ^ (mixed >>> 15)) * 0x85EBCA6B) >>> 8) / (double) (1 << 24);
  }
}
