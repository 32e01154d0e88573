package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.testkit.Simulation;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The simulator finds each protocol's bug in few seeds, and passes the protocol without it. */
@Tag("long")
class PlantedBugTest {
  private static final Simulation TWO = Simulation.ranks(2);
  private static final Simulation THREE = Simulation.ranks(3);

  /** {@code symptom} is in the report of the planted bug. */
  record Case(Function<Boolean, Protocol> protocol, Simulation simulation, String symptom) {
    @Override
    public String toString() {
      return protocol.apply(false).getClass().getSimpleName();
    }
  }

  static List<Case> cases() {
    return List.of(
        new Case(GatherByArrival::new, THREE, "the results"),
        new Case(RoundsOverlap::new, THREE, "the sum of a round"),
        new Case(OvertakenSetup::new, Simulation.ranks(5), "the first message"),
        new Case(EarlyTermination::new, THREE.allowUnreceived(), "the jobs done"),
        new Case(StaleVote::new, THREE.allowUnreceived(), "against my vote"),
        new Case(StaleReply::new, TWO.allowUnreceived(), "the reply"),
        new Case(RepeatedDeposit::new, TWO.allowUnreceived(), "the balance"),
        new Case(SplitBrain::new, THREE.allowUnreceived(), "the epochs written"),
        new Case(ExpiredLease::new, THREE, "the counter"),
        new Case(HalfBroadcast::new, THREE.killAny(1), "what the survivors know"),
        new Case(EarlyAcknowledgement::new, THREE.kill(1), "the last write copied"),
        new Case(LostUpdate::new, TWO, "the counter"),
        new Case(LockOrder::new, TWO, "deadlock"),
        new Case(PoliteRetry::new, TWO.maxSteps(5_000), "livelock"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  @Timeout(60)
  void theBugIsFoundWithin200Seeds(Case planted) {
    assertThatThrownBy(() -> planted.simulation.verify(200, () -> planted.protocol.apply(true)))
        .isInstanceOf(AssertionError.class)
        .satisfies(
            found ->
                assertThat(found.getMessage().split("Replay:", 2)[0]).contains(planted.symptom));
  }

  @ParameterizedTest
  @MethodSource("cases")
  @Timeout(120)
  void theCorrectedProtocolPasses1000Seeds(Case planted) {
    planted.simulation.verify(1000, () -> planted.protocol.apply(false));
  }
}
