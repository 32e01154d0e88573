package io.parley.samples.nas;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.samples.common.Console;
import io.parley.samples.launcher.Launch.Outcome;
import io.parley.testkit.Simulation;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class KernelsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void classSVerifies(int ranks) {
    Parley.run(
        ranks,
        world -> List.of(new Ep(), new Cg(), new Is()).forEach(kernel -> verify(kernel, world)));
  }

  @Test
  void classSVerifiesUnderTheSimulator() {
    Simulation.ranks(3).withoutBuffering().explore(1, world -> verify(new Ep(), world));
    Simulation.ranks(2).explore(1, world -> verify(new Cg(), world));
    Simulation.ranks(3).withoutBuffering().explore(2, world -> verify(new Is(), world));
  }

  @ParameterizedTest
  @ValueSource(doubles = {100.001, 99.999, Double.NaN, Double.POSITIVE_INFINITY})
  void oneWrongValueFailsTheRun(double computed) {
    Outcome outcome = present(computed);
    assertThat(outcome.status()).isOne();
    assertThat(outcome.out())
        .containsOnlyOnce("WRONG")
        .contains("FAILED")
        .doesNotContain("VERIFIED");
  }

  @Test
  void aValueWithinTheToleranceIsShownBesideThePublishedOne() {
    Outcome outcome = present(100.00001);
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence(
            "1.0000001000000e+02",
            "1.0000000000000e+02",
            "VERIFIED",
            "time: 2.000 s",
            "Mop/s: 4.0",
            "communicating: 25.0%");
  }

  @Test
  void disorderIsSeenWithinARankAndAcrossAnEmptyOne() {
    Parley.run(
        3,
        world -> {
          assertThat(inOrder(world, new int[][] {{1, 5}, {}, {5, 6}})).isEqualTo(4);
          assertThat(inOrder(world, new int[][] {{1, 5}, {}, {4, 6}})).isEqualTo(3);
          assertThat(inOrder(world, new int[][] {{2, 1}, {}, {5, 6}})).isEqualTo(3);
        });
  }

  @Test
  void keysAreRankedThoughSomeRanksAreDealtNone() {
    Parley.run(
        4,
        world -> {
          try (var ranking = new Ranking(world, new Stopwatch(world), 2, 8, 2)) {
            ranking.rank(new int[] {7, world.rank()});
            assertThat(world.allReduce(ranking.keysBelow(7), Op.SUM)).isEqualTo(4);
            assertThat(Is.keysInOrder(world, ranking.placeKeys())).isEqualTo(8);
          }
        });
  }

  private static long inOrder(Communicator world, int[][] keys) {
    return Is.keysInOrder(world, keys[world.rank()]);
  }

  private static void verify(Kernel kernel, Communicator world) {
    Report report = kernel.compute(world);
    assertThat(report.text()).contains("VERIFIED");
    if (kernel instanceof Ep) {
      assertThat(report.remarks())
          .containsExactly(
              "pairs by ring: [6140517, 5865300, 1100361, 68546, 1648, 17, 0, 0, 0, 0]");
    }
  }

  private static Outcome present(double computed) {
    var checks =
        List.of(new Report.Check("count", 7, 7, 0), new Report.Check("sum", computed, 100, 1e-6));
    return Console.capture(
        new Report(checks, List.of(), 8e6, new Stopwatch.Reading(2, 0.25))::present);
  }
}
