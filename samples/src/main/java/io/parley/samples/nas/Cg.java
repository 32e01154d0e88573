package io.parley.samples.nas;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.samples.common.Arguments;
import io.parley.samples.sparse.Partition;
import io.parley.samples.sparse.Rows;
import io.parley.samples.sparse.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;

/**
 * The conjugate gradient kernel: an eigenvalue by inverse iteration. Each rank has a block of rows.
 * They reach into nearly every column, so a product gathers the whole vector.
 */
@Command(
    name = "cg",
    description = "NAS CG: find a sparse matrix's eigenvalue, and verify it.",
    footer = "%nExample:%n  parley sample cg -n 2 --class W")
public final class Cg extends Kernel {
  private static final int INNER_STEPS = 25;
  private static final double TOLERANCE = 1e-10;

  /** The matrix has n rows, from vectors of k drawn entries. */
  record Problem(int n, int k, int steps, double shift, double zeta) {}

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Cg(), args).run());
  }

  @Override
  Report compute(Communicator world) {
    Problem problem = problem();
    var stopwatch = new Stopwatch(world);
    var iteration = new Iteration(world, stopwatch, problem);
    double _ = iteration.run(1);
    stopwatch.start();
    double zeta = iteration.run(problem.steps);
    Stopwatch.Reading time = stopwatch.stop();

    double perRow = problem.k * (problem.k + 1.0);
    return new Report(
        List.of(new Report.Check("zeta", zeta, problem.zeta, TOLERANCE)),
        List.of(String.format(Locale.ROOT, "residual: %.1e", iteration.residual)),
        2.0 * problem.steps * problem.n * (6 + perRow + INNER_STEPS * (5 + perRow)),
        time);
  }

  Problem problem() {
    return switch (problemClass) {
      case S -> new Problem(1400, 7, 15, 10, 8.5971775078648);
      case W -> new Problem(7000, 8, 15, 12, 10.362595087124);
      case A -> new Problem(14_000, 11, 15, 20, 17.130235054029);
      case B -> new Problem(75_000, 13, 75, 60, 22.712745482631);
    };
  }

  static final class Iteration {
    private final Communicator world;
    private final Stopwatch stopwatch;
    private final double shift;
    private final Rows rows;
    private final double[] whole;
    private final List<Buffer> blocks;

    /** ‖x − A·z‖ in the last step. */
    double residual;

    Iteration(Communicator world, Stopwatch stopwatch, Problem problem) {
      var partition = Partition.evenly(problem.n, world.size());
      int rank = world.rank();
      this.world = world;
      this.stopwatch = stopwatch;
      this.shift = problem.shift;
      this.rows =
          RandomMatrix.rows(
              problem.n, problem.k, shift, partition.first(rank), partition.count(rank));
      this.whole = new double[problem.n];
      this.blocks = partition.cut(Buffer.of(whole));
    }

    /** Returns the eigenvalue's estimate after so many steps from a vector of ones. */
    double run(int steps) {
      var x = new double[rows.count()];
      Arrays.fill(x, 1);
      double zeta = Double.NaN;
      for (int step = 0; step < steps; step++) {
        double[] z = solve(x);
        zeta = shift + 1 / dot(x, z);
        double norm = Math.sqrt(dot(z, z));
        Arrays.setAll(x, i -> z[i] / norm);
      }
      return zeta;
    }

    /** Approximates z in A·z = x. */
    private double[] solve(double[] x) {
      var z = new double[x.length];
      var q = new double[x.length];
      double[] r = x.clone();
      double[] p = x.clone();
      double rho = dot(r, r);
      for (int step = 0; step < INNER_STEPS; step++) {
        multiply(p, q);
        double alpha = rho / dot(p, q);
        Vectors.addScaled(z, alpha, p, z);
        Vectors.addScaled(r, -alpha, q, r);
        double lastRho = rho;
        rho = dot(r, r);
        Vectors.addScaled(r, rho / lastRho, p, p);
      }
      multiply(z, q);
      Vectors.addScaled(x, -1, q, r);
      residual = Math.sqrt(dot(r, r));
      return z;
    }

    private void multiply(double[] own, double[] into) {
      stopwatch.communicate(() -> world.allGather(Buffer.of(own), blocks));
      rows.multiply(whole, into);
    }

    private double dot(double[] x, double[] y) {
      double[] sum = {Vectors.dot(x, y)};
      stopwatch.communicate(() -> world.allReduce(Buffer.of(sum), Op.SUM));
      return sum[0];
    }
  }
}
