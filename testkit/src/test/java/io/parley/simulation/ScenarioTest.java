package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Scenario;
import io.parley.testkit.Simulation;
import java.util.ArrayList;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Whole protocols: {@code verify}, and the options that they need. */
@Timeout(60)
class ScenarioTest {
  private static final class Census implements Scenario {
    private final Set<Integer> dead = new TreeSet<>();
    private final Consumer<Set<Integer>> judge;

    Census(Consumer<Set<Integer>> judge) {
      this.judge = judge;
    }

    /** Each rank waits until it has heard of two deaths, or dies. */
    @Override
    public void run(Communicator world) {
      while (world.failedRanks().size() < 2) {
        world.tryProbe(world.rank(), 0);
      }
      dead.addAll(world.failedRanks());
    }

    @Override
    public void check() {
      judge.accept(dead);
    }
  }

  @Test
  void eachSeedHasAFreshScenarioAndItsOwnVictims() {
    var victims = new ArrayList<Set<Integer>>();
    Simulation.ranks(4).killAny(2).verify(20, () -> new Census(victims::add));
    assertThat(victims).hasSize(20).allSatisfy(dead -> assertThat(dead).hasSize(2));
    assertThat(Set.copyOf(victims)).hasSizeGreaterThan(3);
  }

  @Test
  void aFailedCheckHasTheSameReport() {
    var thrown = new IllegalStateException("no quorum");
    assertThatThrownBy(
            () ->
                Simulation.ranks(3)
                    .killAny(2)
                    .seed(5)
                    .verify(
                        3,
                        () ->
                            new Census(
                                _ -> {
                                  throw thrown;
                                })))
        .isInstanceOf(AssertionError.class)
        .hasCause(thrown)
        .hasMessageStartingWith(
            "seed 5: the check threw java.lang.IllegalStateException: no quorum")
        .hasMessageContainingAll(
            "Replay: Simulation.ranks(3).killAny(2).seed(5).verify(1, scenario)",
            "is killed",
            "Reduced to what it needs: the death of rank");
  }

  @ParleyTest(ranks = 2, seeds = 20, allowUnreceived = true)
  void messagesOfAnySizeMayGoUnreceived(Communicator world) {
    Request small = world.isend(Buffer.of(new int[1]), 1 - world.rank(), 7);
    world.isend(Buffer.of(new int[20_000]), 1 - world.rank(), 7);
    assertThat(small.await().tag()).isEqualTo(7);
  }

  @Test
  void aPendingReceiveIsStillAMistake() {
    assertThat(
            reportOf(
                Simulation.ranks(1).allowUnreceived(),
                world -> world.ireceive(Buffer.empty(), 0, 7)))
        .contains("a request was never completed");
  }

  @Test
  void impossibleOptionsAreRefused() {
    Simulation pair = Simulation.ranks(2);
    assertThatThrownBy(() -> pair.killAny(3)).hasMessageContaining("0 to 2");
    assertThatThrownBy(() -> pair.killAny(-1)).hasMessageContaining("0 to 2");
    assertThatThrownBy(() -> pair.maxSteps(0)).hasMessageContaining("at least 1 step");
    assertThatThrownBy(() -> pair.verify(0, () -> null)).hasMessageContaining("at least 1 seed");
    assertThatThrownBy(() -> pair.verify(1, () -> null)).hasMessageContaining("no scenario");
  }
}
