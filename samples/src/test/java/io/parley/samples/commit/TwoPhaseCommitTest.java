package io.parley.samples.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.samples.commit.TwoPhaseCommit.Outcome;
import io.parley.testkit.Scenario;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Verifies the protocol on the simulator, under stalls and deaths. */
@Timeout(120)
class TwoPhaseCommitTest {
  private static final int TRANSACTIONS = 3;
  private static final int REFUSED = 1;

  /** What the seeds have led to between them, for each transaction. */
  private final Map<Integer, Set<Outcome>> seen = new TreeMap<>();

  /** The last rank votes against one transaction. */
  private final class Transactions implements Scenario {
    private final Map<Integer, Set<Outcome>> outcomes = new TreeMap<>();

    @Override
    public void run(Communicator world) {
      boolean last = world.rank() == world.size() - 1;
      var protocol =
          new TwoPhaseCommit(world, Duration.ofSeconds(1), number -> !(last && number == REFUSED));
      for (int number = 0; number < TRANSACTIONS; number++) {
        Outcome outcome = protocol.decide(number);
        outcomes.computeIfAbsent(number, _ -> new TreeSet<>()).add(outcome);
        seen.computeIfAbsent(number, _ -> new TreeSet<>()).add(outcome);
      }
      protocol.finish();
    }

    @Override
    public void check() {
      assertThat(outcomes).hasSize(TRANSACTIONS);
      assertThat(outcomes.get(REFUSED))
          .as("the refused transaction")
          .doesNotContain(Outcome.COMMITTED);
      assertThat(outcomes.values())
          .as("the outcomes of each transaction")
          .noneMatch(all -> all.containsAll(Set.of(Outcome.COMMITTED, Outcome.ABORTED)));
    }
  }

  @Test
  void ranksAgreeThoughVotesComeLate() {
    Simulation.ranks(3).verify(200, Transactions::new);
    assertThat(seen.get(0)).containsExactly(Outcome.COMMITTED, Outcome.ABORTED);
  }

  @Test
  void ranksAgreeThoughAnyOfThemDies() {
    Simulation.ranks(4).killAny(1).verify(200, Transactions::new);
    assertThat(seen.get(0)).contains(Outcome.IN_DOUBT);
  }

  @Test
  void withNoTroubleAllButTheRefusedOneCommit() {
    Simulation.ranks(3).withoutStalls().verify(50, Transactions::new);
    assertThat(seen.values())
        .containsExactly(
            Set.of(Outcome.COMMITTED), Set.of(Outcome.ABORTED), Set.of(Outcome.COMMITTED));
  }
}
