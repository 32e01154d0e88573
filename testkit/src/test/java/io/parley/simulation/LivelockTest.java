package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Program;
import io.parley.Request;
import io.parley.testkit.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Ranks that never end fail the run. */
@Timeout(120)
class LivelockTest {
  private static void retryForEver(Communicator world) {
    while (true) {
      world.sendReceive(
          Buffer.of(new int[1]), 1 - world.rank(), 7, Buffer.of(new int[1]), 1 - world.rank(), 7);
    }
  }

  @Test
  void theReportSaysWhoWaitsAndWhatRepeats() {
    assertThat(reportOf(Simulation.ranks(2).maxSteps(3_000), LivelockTest::retryForEver))
        .containsSubsequence(
            "livelock",
            "3000 steps",
            "rank 0 is in sendReceive",
            "rank 1 is in sendReceive",
            "these repeat",
            "times: rank 0 -> rank 1: tag 7",
            "times: rank 1 -> rank 0: tag 7",
            ".maxSteps(3000)");
  }

  @Test
  void timingOutForEverIsOneToo() {
    Program program =
        world -> {
          Request never = world.ireceive(Buffer.empty(), 0, 7);
          while (true) {
            assertThatThrownBy(() -> never.await(Duration.ofSeconds(1)))
                .isInstanceOf(DeadlineException.class);
          }
        };
    assertThat(reportOf(Simulation.ranks(1).maxSteps(3_000), program))
        .containsSubsequence("livelock", "times: rank 0 times out after 1 s");
  }

  @Test
  @Tag("long")
  void theDefaultLimitEndsIt() {
    assertThat(reportOf(Simulation.ranks(2), LivelockTest::retryForEver)).contains("livelock");
  }
}
