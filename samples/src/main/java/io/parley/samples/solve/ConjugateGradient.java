package io.parley.samples.solve;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.samples.sparse.SpreadMatrix;
import io.parley.samples.sparse.Vectors;
import java.util.Arrays;

/**
 * Conjugate gradient from x = 0, preconditioned by the diagonal. An iteration is one halo exchange
 * and two allreduces. Every rank gets the same bits from those, so all stop together.
 */
final class ConjugateGradient {
  /** Why the iteration stopped. */
  enum Ending {
    CONVERGED,
    OUT_OF_ITERATIONS,
    NOT_POSITIVE_DEFINITE,
    OVERFLOW
  }

  /** Is told ‖r‖ / ‖b‖ at the start and after each iteration. */
  @FunctionalInterface
  interface Progress {
    void reached(int iteration, double residual);
  }

  /** This rank's part of the answer. */
  final double[] x;

  int iterations;

  private final Communicator world;
  private final SpreadMatrix matrix;

  /** The system is solved for b / 2^scale, so that squares neither overflow nor vanish. */
  private final int scale;

  private final double[] b;
  private final double normOfB;

  /** A collective, as are the other methods. */
  ConjugateGradient(Communicator world, SpreadMatrix matrix, double[] rightHandSide) {
    double largest = Arrays.stream(rightHandSide).map(Math::abs).max().orElse(0);
    this.world = world;
    this.matrix = matrix;
    this.x = matrix.newVector();
    this.scale = Math.getExponent(world.allReduce(largest, Op.MAX));
    this.b = scaled(rightHandSide, -scale);
    this.normOfB = Math.sqrt(world.allReduce(Vectors.dot(b, b), Op.SUM));
  }

  Ending solve(double tolerance, int maxIterations, Progress progress) {
    Ending ending = iterate(tolerance, maxIterations, progress);
    Arrays.setAll(x, i -> Math.scalb(x[i], scale));
    long overflown = Arrays.stream(x).filter(value -> !Double.isFinite(value)).count();
    return world.allReduce(overflown, Op.SUM) > 0 ? Ending.OVERFLOW : ending;
  }

  /** ‖b − A·x‖ / ‖b‖, computed afresh; rounding makes the iteration's own drift from it. */
  double trueResidual() {
    double[] r = matrix.newVector();
    matrix.multiply(scaled(x, -scale), r);
    Vectors.addScaled(b, -1, r, r);
    return relative(world.allReduce(Vectors.dot(r, r), Op.SUM));
  }

  private Ending iterate(double tolerance, int maxIterations, Progress progress) {
    double[] diagonal = matrix.diagonal();
    double[] r = b.clone();
    double[] z = matrix.newVector();
    double[] p = matrix.newVector();
    double[] q = matrix.newVector();
    for (double lastRho = 1; ; iterations++) {
      divide(r, diagonal, z);
      double[] sums = {Vectors.dot(r, z), Vectors.dot(r, r)};
      world.allReduce(Buffer.of(sums), Op.SUM);
      double rho = sums[0];
      double residual = relative(sums[1]);
      if (!Double.isFinite(residual)) {
        return Ending.OVERFLOW;
      }
      progress.reached(iterations, residual);
      if (residual <= tolerance) {
        return Ending.CONVERGED;
      } else if (iterations == maxIterations) {
        return Ending.OUT_OF_ITERATIONS;
      }

      Vectors.addScaled(z, rho / lastRho, p, p);
      matrix.multiply(p, q);
      double curvature = world.allReduce(Vectors.dot(p, q), Op.SUM);
      if (curvature <= 0) {
        return Ending.NOT_POSITIVE_DEFINITE;
      }
      Vectors.addScaled(x, rho / curvature, p, x);
      Vectors.addScaled(r, -rho / curvature, q, r);
      lastRho = rho;
    }
  }

  private double relative(double squaredNorm) {
    return squaredNorm == 0 ? 0 : Math.sqrt(squaredNorm) / normOfB;
  }

  private static void divide(double[] r, double[] diagonal, double[] into) {
    for (int i = 0; i < r.length; i++) {
      into[i] = r[i] / diagonal[i];
    }
  }

  private static double[] scaled(double[] vector, int exponent) {
    return Arrays.stream(vector).map(value -> Math.scalb(value, exponent)).toArray();
  }
}
