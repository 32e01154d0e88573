package io.parley.samples.nas;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.samples.common.Arguments;
import io.parley.samples.sparse.Partition;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;

/** The embarrassingly parallel kernel: Gaussian pairs by the polar method, then two allreduces. */
@Command(
    name = "ep",
    description = "NAS EP: draw Gaussian pairs, and verify their sums.",
    footer = "%nExample:%n  parley sample ep -n 2 --class A")
public final class Ep extends Kernel {
  private static final long SEED = 271_828_183;
  private static final int BATCH = 1 << 16;
  private static final double TOLERANCE = 1e-8;

  /** 2^m pairs, and their published sums of absolute values. */
  private record Problem(int m, double sumX, double sumY, long accepted) {}

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Ep(), args).run());
  }

  @Override
  Report compute(Communicator world) {
    Problem problem =
        switch (problemClass) {
          case S -> new Problem(24, 1.051299420395306e7, 1.051517131857535e7, 13_176_389);
          case W -> new Problem(25, 2.102505525182392e7, 2.103162209578822e7, 26_354_769);
          case A -> new Problem(28, 1.682235632304711e8, 1.682195123368299e8, 210_832_767);
          case B -> new Problem(30, 6.728927543423024e8, 6.728951822504275e8, 843_345_606);
        };
    var batches = Partition.evenly((1 << problem.m) / BATCH, world.size());
    var sums = new double[2];
    var rings = new long[10];

    var stopwatch = new Stopwatch(world);
    stopwatch.start();
    var draws = new Draws(SEED, 2L * BATCH * batches.first(world.rank()));
    for (int batch = 0; batch < batches.count(world.rank()); batch++) {
      tally(draws, sums, rings);
    }
    stopwatch.communicate(
        () -> {
          world.allReduce(Buffer.of(sums), Op.SUM);
          world.allReduce(Buffer.of(rings), Op.SUM);
        });
    Stopwatch.Reading time = stopwatch.stop();

    return new Report(
        List.of(
            new Report.Check("sum of |X|", sums[0], problem.sumX, TOLERANCE),
            new Report.Check("sum of |Y|", sums[1], problem.sumY, TOLERANCE),
            new Report.Check(
                "accepted pairs",
                (double) Arrays.stream(rings).sum(),
                (double) problem.accepted,
                0)),
        List.of("pairs by ring: " + Arrays.toString(rings)),
        Math.pow(2, problem.m + 1),
        time);
  }

  /** Adds one batch to the sums, and counts its pairs by the square ring that they fall in. */
  private static void tally(Draws draws, double[] sums, long[] rings) {
    for (int pair = 0; pair < BATCH; pair++) {
      double x = 2 * draws.next() - 1;
      double y = 2 * draws.next() - 1;
      double t = x * x + y * y;
      if (t <= 1) {
        double factor = Math.sqrt(-2 * Math.log(t) / t);
        double gaussianX = Math.abs(x * factor);
        double gaussianY = Math.abs(y * factor);
        sums[0] += gaussianX;
        sums[1] += gaussianY;
        rings[Math.max((int) gaussianX, (int) gaussianY)]++;
      }
    }
  }
}
