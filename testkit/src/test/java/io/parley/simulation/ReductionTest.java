package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.PeerFailedException;
import io.parley.Program;
import io.parley.Request;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A failing run is shown with only what its failure needs, and replays. */
@Timeout(60)
class ReductionTest {
  private static final String SEED = "parley.testkit.seed";

  @AfterEach
  void forgetTheSeed() {
    System.clearProperty(SEED);
  }

  /** Ranks 2 and 3 have nothing to do with the answer that rank 0 gives up on. */
  private static void giveUpAmidChatter(Communicator world) {
    if (world.rank() == 0) {
      Request answer = world.ireceive(Buffer.of(new double[2]), 1, 7);
      try {
        answer.await(Duration.ofSeconds(1));
      } catch (DeadlineException _) {
        if (answer.cancel()) {
          throw new IllegalStateException("no answer");
        }
        answer.await();
      }
    } else if (world.rank() == 1) {
      world.send(Buffer.of(new double[] {1.5, -2}), 0, 7);
    } else {
      try {
        for (int i = 0; i < 3; i++) {
          world.sendReceive(
              Buffer.empty(), 5 - world.rank(), 8, Buffer.empty(), 5 - world.rank(), 8);
        }
      } catch (PeerFailedException _) {
        // Nobody needs this exchange.
      }
    }
  }

  @Test
  void stallsAndFaultsThatDoNotMatterAreLeftOut() {
    String report =
        reportOf(Simulation.ranks(4).kill(3).breakLink(2, 3), ReductionTest::giveUpAmidChatter);
    assertThat(report)
        .containsPattern("Reduced to what it needs: a stall of [^;\n]*rank [01]\\.\n")
        .containsSubsequence(
            "* rank 0 times out after 1 s; await at `answer.await(",
            "* rank 0 cancels its receive from rank 1 with tag 7",
            "Note over R0: rank 0 cancels")
        .doesNotContain("is killed", "breaks", "rank 2 stalls", "rank 3 stalls");
  }

  @Test
  void theReducedRunReplaysByItself() {
    var runs = new AtomicInteger();
    Program program =
        world -> {
          runs.addAndGet(world.rank() == 0 ? 1 : 0);
          giveUpAmidChatter(world);
        };
    String report = reportOf(Simulation.ranks(4), program);
    Matcher code = Pattern.compile("for a debugger: -D" + SEED + "=(\\S+)").matcher(report);
    assertThat(code.find()).as(report).isTrue();
    System.setProperty(SEED, code.group(1));
    runs.set(0);
    String replayed = reportOf(Simulation.ranks(4), program);
    assertThat(replayed.substring(replayed.indexOf("Messages:")))
        .isEqualTo(report.substring(report.indexOf("Messages:")));
    assertThat(runs).hasValue(1);
  }

  @Test
  void aFaultThatMattersIsShownWhereItHappened() {
    Program program =
        world -> {
          for (short i = 0; i < 150; i++) {
            world.sendReceive(
                Buffer.of(new short[] {i, -1}),
                1 - world.rank(),
                7,
                Buffer.of(new short[2]),
                1 - world.rank(),
                7);
          }
        };
    assertThat(reportOf(Simulation.ranks(2).kill(1), program))
        .contains("the death of rank 1", "* rank 1 is killed", "Note over R1: rank 1 is killed");
    assertThat(reportOf(Simulation.ranks(2).breakLink(0, 1), program))
        .contains("* the link between ranks 0 and 1 breaks", "Note over R0,R1: the link");
  }

  @Test
  void shortPayloadsAreShown() {
    Program program =
        world -> {
          world.isend(Buffer.of(new double[] {1.5, -2}), 0, 7);
          world.isend(Buffer.of(new char[] {'a', '\n'}), 0, 8);
          world.isend(Buffer.of(new int[9]), 0, 9);
        };
    assertThat(reportOf(Simulation.ranks(1), program))
        .contains(
            "; holds [1.5, -2.0]",
            "not received [1.5, -2.0]",
            "holds ['a', U+000A]",
            "9 ints, not received\n",
            "no stall, fault or reordering");
  }

  @Test
  void aFailureThatDoesNotRecurIsShownAsItWas() {
    var first = new AtomicBoolean(true);
    assertThat(reportOf(Simulation.ranks(1), _ -> assertThat(first.getAndSet(false)).isFalse()))
        .contains("did not fail in the same way again");
  }

  @Test
  void thePropertyReplacesTheSeedsThatATestAsksFor() {
    System.setProperty(SEED, "1234");
    assertThat(reportOf(Simulation.ranks(1), world -> world.receive(Buffer.empty(), 0, 7)))
        .startsWith("seed 1234: deadlock");
    System.setProperty(SEED, "12:x");
    assertThatThrownBy(() -> Simulation.ranks(1).explore(1, _ -> {}))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(SEED, "'12:x'");
  }
}
