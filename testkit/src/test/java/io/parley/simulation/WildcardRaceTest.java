package io.parley.simulation;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Simulation;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The report of a race between two senders. */
class WildcardRaceTest {
  static void collect(Communicator world) {
    if (world.rank() > 0) {
      world.send(Buffer.of(new int[] {10 * world.rank()}), 0, 7);
      return;
    }
    int[] results = new int[2];
    for (int i = 0; i < 2; i++) {
      world.receive(Buffer.of(results).slice(i, 1), ANY_SOURCE, 7);
    }
    if (results[0] != 10) {
      throw new AssertionError("got " + Arrays.toString(results));
    }
  }

  @Test
  void theReportShowsTheRaceAndItsSeedReplaysIt() {
    String report = reportOf(Simulation.ranks(3), WildcardRaceTest::collect);
    Matcher start = Pattern.compile("seed (\\d+): rank 0 threw .*got \\[20, 10]").matcher(report);
    assertThat(start.lookingAt()).as(report).isTrue();
    long seed = Long.parseLong(start.group(1));
    assertThat(report)
        .containsSubsequence(
            "Replay: Simulation.ranks(3).seed(" + seed + ").run(program)",
            "rank 2 -> rank 0: tag 7, 1 int; send at `world.send(",
            "taken by receive at `world.receive(",
            "rank 1 -> rank 0: tag 7, 1 int; send at `world.send(",
            "sequenceDiagram",
            "R2->>R0: tag 7, 1 int",
            "R1->>R0: tag 7, 1 int");
    assertThat(reportOf(Simulation.ranks(3).seed(seed), WildcardRaceTest::collect))
        .isEqualTo(report);
  }

  @ParleyTest(ranks = 3, seeds = 100)
  void placingEachResultByItsSourceEndsTheRace(Communicator world) {
    if (world.rank() > 0) {
      world.send(Buffer.of(new int[] {10 * world.rank()}), 0, 7);
      return;
    }
    int[] results = new int[2];
    for (int i = 0; i < 2; i++) {
      int source = world.probe(ANY_SOURCE, 7).source();
      world.receive(Buffer.of(results).slice(source - 1, 1), source, 7);
    }
    assertThat(results).containsExactly(10, 20);
  }
}
