package io.parley.samples.nas;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import io.parley.samples.common.Arguments;
import io.parley.samples.sparse.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;

/** The integer sort kernel: ten rankings of the keys, each checked at five of them, and a sort. */
@Command(
    name = "is",
    description = "NAS IS: sort integers across the ranks, and verify the order.",
    footer = "%nExample:%n  parley sample is -n 3 --class W")
public final class Is extends Kernel {
  private static final long SEED = 314_159_265;
  private static final int ITERATIONS = 10;

  /** In iteration t, {@code base + slope * t} keys are below the key at this index. */
  record Probe(int index, int base, int slope) {
    int expected(int iteration) {
      return base + slope * iteration;
    }
  }

  record Problem(int keys, int bound, int buckets, List<Probe> probes) {}

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Is(), args).run());
  }

  @Override
  Report compute(Communicator world) {
    Problem problem = problem();
    var keys = new Keys(world, problem);
    var stopwatch = new Stopwatch(world);
    try (var ranking =
        new Ranking(world, stopwatch, keys.own.length, problem.bound, problem.buckets)) {
      var found = new int[ITERATIONS][];

      found[0] = keys.rank(1, ranking, stopwatch);
      stopwatch.start();
      for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
        found[iteration - 1] = keys.rank(iteration, ranking, stopwatch);
      }
      Stopwatch.Reading time = stopwatch.stop();

      world.allReduce(Buffer.ofRows(found), Op.SUM);
      List<Report.Check> checks = checksOf(problem.probes, found);
      checks.add(
          new Report.Check(
              "keys in order", (double) keysInOrder(world, ranking.placeKeys()), problem.keys, 0));
      return new Report(checks, List.of(), (double) ITERATIONS * problem.keys, time);
    }
  }

  /** The last iteration's five values, and how many of all fifty were right. */
  private static List<Report.Check> checksOf(List<Probe> probes, int[][] found) {
    var checks = new ArrayList<Report.Check>();
    int right = 0;
    for (int i = 0; i < probes.size(); i++) {
      Probe probe = probes.get(i);
      for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
        right += found[iteration - 1][i] == probe.expected(iteration) ? 1 : 0;
      }
      checks.add(
          new Report.Check(
              "rank of key " + probe.index,
              found[ITERATIONS - 1][i],
              probe.expected(ITERATIONS),
              0));
    }
    checks.add(new Report.Check("partial checks passed", right, ITERATIONS * probes.size(), 0));
    return checks;
  }

  /** A collective: how many keys of all ranks are no smaller than any before them. */
  static long keysInOrder(Communicator world, int[] placed) {
    int[] largest = {0};
    int[] ownLargest = {Arrays.stream(placed).max().orElse(0)};
    world.exclusiveScan(Buffer.of(ownLargest), Buffer.of(largest), Op.MAX);
    long inOrder = 0;
    for (int key : placed) {
      inOrder += key >= largest[0] ? 1 : 0;
      largest[0] = Math.max(largest[0], key);
    }
    return world.allReduce(inOrder, Op.SUM);
  }

  Problem problem() {
    return switch (problemClass) {
      case S ->
          new Problem(
              1 << 16,
              1 << 11,
              1 << 9,
              List.of(
                  new Probe(48_427, 0, 1),
                  new Probe(17_148, 18, 1),
                  new Probe(23_627, 346, 1),
                  new Probe(62_548, 64_917, -1),
                  new Probe(4431, 65_463, -1)));
      case W ->
          new Problem(
              1 << 20,
              1 << 16,
              1 << 10,
              List.of(
                  new Probe(357_773, 1249 - 2, 1),
                  new Probe(934_767, 11_698 - 2, 1),
                  new Probe(875_723, 1_039_987, -1),
                  new Probe(898_999, 1_043_896, -1),
                  new Probe(404_505, 1_048_018, -1)));
      case A ->
          new Problem(
              1 << 23,
              1 << 19,
              1 << 10,
              List.of(
                  new Probe(2_112_377, 104 - 1, 1),
                  new Probe(662_041, 17_523 - 1, 1),
                  new Probe(5_336_171, 123_928 - 1, 1),
                  new Probe(3_642_833, 8_288_932 + 1, -1),
                  new Probe(4_250_760, 8_388_264 + 1, -1)));
      case B ->
          new Problem(
              1 << 25,
              1 << 21,
              1 << 10,
              List.of(
                  new Probe(41_869, 33_422_937, -1),
                  new Probe(812_306, 10_244, 1),
                  new Probe(5_102_857, 59_149, 1),
                  new Probe(18_232_239, 33_135_281, -1),
                  new Probe(26_860_214, 99, 1)));
    };
  }

  /** This rank's run of the keys. */
  static final class Keys {
    private final Communicator world;
    private final Problem problem;
    private final int first;
    final int[] own;

    Keys(Communicator world, Problem problem) {
      var partition = Partition.evenly(problem.keys, world.size());
      this.world = world;
      this.problem = problem;
      this.first = partition.first(world.rank());
      this.own = new int[partition.count(world.rank())];
      var draws = new Draws(SEED, 4L * first);
      for (int i = 0; i < own.length; i++) {
        own[i] =
            (int)
                (problem.bound / 4.0 * (draws.next() + draws.next() + draws.next() + draws.next()));
      }
    }

    /** One iteration. Returns what this rank knows of the probes' ranks. */
    int[] rank(int iteration, Ranking ranking, Stopwatch stopwatch) {
      set(iteration, iteration);
      set(iteration + ITERATIONS, problem.bound - iteration);
      int[] probed =
          problem.probes.stream()
              .mapToInt(probe -> holds(probe.index) ? own[probe.index - first] : 0)
              .toArray();
      // Shared during the ranking: to wait for it afterwards would hold the quicker ranks back.
      Request sharing = stopwatch.begin(() -> world.iallReduce(Buffer.of(probed), Op.SUM));
      ranking.rank(own);
      stopwatch.communicate(sharing::await);
      return Arrays.stream(probed).map(ranking::keysBelow).toArray();
    }

    private void set(int index, int key) {
      if (holds(index)) {
        own[index - first] = key;
      }
    }

    private boolean holds(int index) {
      return index >= first && index < first + own.length;
    }
  }
}
