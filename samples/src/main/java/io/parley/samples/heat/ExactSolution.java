package io.parley.samples.heat;

import java.util.List;

/**
 * The problem and its answer. The edges of a unit square are held at temperatures made of sine
 * waves. Inside, a wave {@code sin(k s)} along an edge fades with the distance d from that edge as
 * {@code sinh(k (1 - d)) / sinh(k)}, and the steady temperature is the sum of the waves.
 */
final class ExactSolution {
  /** All temperatures lie between 0 and this. */
  static final double MAX_DEGREES = 100;

  private enum Edge {
    TOP,
    LEFT,
    RIGHT
  }

  private record Wave(Edge edge, int humps, double degrees) {
    double at(double x, double y) {
      return switch (edge) {
        case TOP -> faded(x, y);
        case LEFT -> faded(y, x);
        case RIGHT -> faded(y, 1 - x);
      };
    }

    /** StrictMath gives the same bits in every JVM. */
    private double faded(double along, double distance) {
      double k = humps * Math.PI;
      return degrees
          * StrictMath.sin(k * along)
          * StrictMath.sinh(k * (1 - distance))
          / StrictMath.sinh(k);
    }
  }

  /**
   * Lopsided on purpose: a tile that lands mirrored or transposed must show. The bottom is cold.
   */
  private static final List<Wave> WAVES =
      List.of(
          new Wave(Edge.TOP, 1, 96),
          new Wave(Edge.TOP, 3, 42),
          new Wave(Edge.LEFT, 1, 68),
          new Wave(Edge.LEFT, 2, -32),
          new Wave(Edge.RIGHT, 1, 45),
          new Wave(Edge.RIGHT, 3, -14));

  private ExactSolution() {}

  /** What the solver is told: the temperature on the edges, and 0 inside. */
  static double atStart(int row, int column, int points) {
    boolean onEdge = row == 0 || column == 0 || row == points + 1 || column == points + 1;
    return onEdge ? at(row, column, points) : 0;
  }

  static double largestError(Plate plate) {
    double largest = 0;
    for (int row = 1; row <= plate.points(); row++) {
      for (int column = 1; column <= plate.points(); column++) {
        double error = plate.at(row, column) - at(row, column, plate.points());
        largest = Math.max(largest, Math.abs(error));
      }
    }
    return largest;
  }

  /**
   * What the grid's coarseness can account for. With spacing h, the five-point stencil gets the
   * rate at which a wave fades wrong by the fraction {@code (k h)^2 / 12}, and so its temperature
   * by less than that fraction of its amplitude.
   */
  static double allowedError(int points) {
    double allowed = 0;
    for (Wave wave : WAVES) {
      double kh = wave.humps() * Math.PI / (points + 1);
      allowed += Math.abs(wave.degrees()) * kh * kh / 12;
    }
    return allowed;
  }

  private static double at(int row, int column, int points) {
    double sum = 0;
    for (Wave wave : WAVES) {
      sum += wave.at(column / (points + 1.0), row / (points + 1.0));
    }
    return sum;
  }
}
