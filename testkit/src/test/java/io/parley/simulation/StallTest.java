package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Op;
import io.parley.Program;
import io.parley.Request;
import io.parley.Status;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stalls fire the program's own timeouts, and nothing else. */
@Timeout(60)
class StallTest {
  private static final Simulation PAIR = Simulation.ranks(2);

  private static Program answerWithin(Duration limit) {
    return world -> {
      if (world.rank() == 1) {
        world.send(Buffer.of(new int[] {42}), 0, 7);
      } else {
        world.ireceive(Buffer.of(new int[1]), 1, 7).await(limit);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0.05S", "PT1S", "P3650D"})
  void aTimeoutOfAnyLengthFiresAndTheReportNamesTheWayOut(String limit) {
    assertThat(reportOf(PAIR, answerWithin(Duration.parse(limit))))
        .contains("DeadlineException", "withoutStalls()", "stalls = false")
        .containsSubsequence(
            "Messages:",
            " stalls\n",
            "* rank 0 times out after ",
            "sequenceDiagram",
            " stalls\n",
            "Note over R0: rank 0 times out")
        .doesNotContainPattern("(?s) resumes\n.*\\* rank 0 times out");
  }

  @Test
  void withoutStallsEvenAShortTimeoutWaitsForItsMessage() {
    PAIR.withoutStalls().explore(100, answerWithin(Duration.ofNanos(1000)));
  }

  @Test
  void aStallOutlastsShorterTimeoutsOfOtherRanks() {
    Program program =
        world -> {
          if (world.rank() < 2) {
            answerWithin(Duration.ofDays(1)).run(world);
          }
          if (world.rank() == 0) {
            world.send(Buffer.empty(), 2, 8);
          }
          if (world.rank() == 2) {
            Request stop = world.ireceive(Buffer.empty(), 0, 8);
            while (catchThrowableOfType(
                    DeadlineException.class, () -> stop.await(Duration.ofMillis(10)))
                != null) {
              Thread.onSpinWait();
            }
          }
        };
    assertThat(reportOf(Simulation.ranks(3), program)).contains("still pending after 86400000 ms");
  }

  @Test
  void aStallIsNoDeathAndDoesNotCutClosingShort() {
    var timeouts = new AtomicInteger();
    Simulation.ranks(3)
        .explore(
            60,
            world -> {
              long[] sum = {1};
              Request request = world.iallReduce(Buffer.of(sum), Op.SUM);
              try {
                request.await(Duration.ofHours(1));
              } catch (DeadlineException _) {
                timeouts.incrementAndGet();
                request.await();
              }
              assertThat(sum).containsExactly(3);
              assertThat(world.failedRanks()).isEmpty();
              world.close();
            });
    assertThat(timeouts).hasPositiveValue();
  }

  @Test
  void aRankThatPollsDoesNotKeepAnotherFromItsTimeout() {
    PAIR.explore(
        5,
        world -> {
          Request receive = world.ireceive(Buffer.empty(), 1 - world.rank(), 7);
          if (world.rank() == 0) {
            assertThatThrownBy(() -> receive.await(Duration.ofDays(1)))
                .isInstanceOf(DeadlineException.class);
          } else {
            while (!receive.isDone()) {
              Thread.onSpinWait();
            }
          }
          world.send(Buffer.empty(), 1 - world.rank(), 7);
          receive.await();
        });
  }

  @ParleyTest(ranks = 2, seeds = 20)
  void timeoutsOnStagesUseSimulatedTime(Communicator world) {
    Request receive = world.ireceive(Buffer.empty(), 1 - world.rank(), 7);
    CompletableFuture<Integer> tag =
        receive.toCompletionStage().thenApplyAsync(Status::tag).toCompletableFuture();
    assertThat(tag.copy().completeOnTimeout(-1, 30, TimeUnit.DAYS).join()).isEqualTo(-1);
    assertThatThrownBy(() -> tag.copy().orTimeout(30, TimeUnit.DAYS).join())
        .hasCauseInstanceOf(TimeoutException.class);
    world.barrier();
    world.send(Buffer.empty(), 1 - world.rank(), 7);
    assertThat(tag.join()).isEqualTo(7);
  }

  @ParleyTest(ranks = 2, seeds = 20, stalls = false)
  void aStageThatCompletesInTimeKeepsItsValue(Communicator world) {
    Request receive = world.ireceive(Buffer.empty(), 1 - world.rank(), 7);
    var tag =
        receive
            .toCompletionStage()
            .thenApply(Status::tag)
            .toCompletableFuture()
            .completeOnTimeout(-1, 1, TimeUnit.SECONDS);
    world.send(Buffer.empty(), 1 - world.rank(), 7);
    assertThat(tag.join()).isEqualTo(7);
  }
}
