package io.parley.simulation;

import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.parley.Program;
import io.parley.simulation.WorkloadRank.Trouble;
import io.parley.testkit.Simulation;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.time.Duration;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Random workloads on up to 8 ranks. {@code -Dworkload.seeds} and {@code .first} choose the seeds.
 */
class WorkloadTest {
  private static final int BATCH = 250;

  @TestFactory
  Stream<DynamicTest> randomWorkloadsObeyTheModel() {
    long first = Long.getLong("workload.first", 0);
    long end = first + Long.getLong("workload.seeds", 1000);
    return Stream.iterate(first, from -> from < end, from -> from + BATCH)
        .map(
            from ->
                DynamicTest.dynamicTest(
                    "from seed " + from, () -> runAll(from, Math.min(end, from + BATCH))));
  }

  private static void runAll(long from, long to) {
    assertTimeoutPreemptively(
        Duration.ofMinutes(2), () -> LongStream.range(from, to).forEach(WorkloadTest::run));
  }

  static void run(long seed) {
    int kind = Math.floorMod(seed, 10);
    if (kind >= 8) {
      runBursts(seed, kind == 9);
      return;
    }
    // With those faults, nothing would tell a wildcard receive that its message is lost.
    Workload workload = Workload.random(seed, kind < 4);
    Simulation plain = Simulation.ranks(workload.ranks()).seed(seed);
    Simulation simulation =
        switch (kind) {
          case 2 -> plain.withoutBuffering();
          case 3 -> plain.failRegistrations();
          case 4 -> plain.kill(Math.floorMod(seed / 10, workload.ranks()));
          case 5 -> plain.breakLink(0, 1);
          case 6 -> plain.failTransfers();
          case 7 -> plain.failTransfers().failRegistrations().withoutBuffering();
          default -> plain;
        };
    Trouble trouble = kind < 4 ? Trouble.NONE : kind < 6 ? Trouble.PEERS : Trouble.TRANSFERS;
    boolean early = closesEarly(seed);
    simulation.run(
        closing(seed, world -> new WorkloadRank(world, trouble, early, seed).play(workload)));
    if (kind < 2) {
      Simulation.ranks(2 + Math.floorMod(seed / 10, 3))
          .seed(seed)
          .run(closing(seed, world -> new CollectiveRank(world, seed).play()));
    }
  }

  private static void runBursts(long seed, boolean mayLosePeers) {
    int ranks = Math.floorMod(seed / 10, 3) + (mayLosePeers ? 2 : 1);
    Setup setup = Setup.of(ranks).with(new Setup.MaxRequests(BurstRank.MAX_REQUESTS));
    Setup.Twist fault =
        seed / 30 % 2 == 0 ? new Setup.BreakLink(0, ranks / 2) : new Setup.Kill(ranks - 1);
    Search.run(
        mayLosePeers ? setup.with(fault) : setup,
        seed,
        closing(seed, world -> new BurstRank(world, seed).play(mayLosePeers)));
  }

  /** A simulated rank that returns stays until all have, so only its own close races with them. */
  private static Program closing(long seed, Program program) {
    return world -> {
      program.run(world);
      if (closesEarly(seed)) {
        world.close();
      }
    };
  }

  /** Not in most seeds, since an engine that has closed is not audited. */
  private static boolean closesEarly(long seed) {
    return Math.floorMod(seed / 10, 7) < 2;
  }
}
