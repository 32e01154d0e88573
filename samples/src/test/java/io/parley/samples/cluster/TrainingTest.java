package io.parley.samples.cluster;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrainingTest {
  @TempDir Path directory;

  @Test
  @Tag("long")
  void trainingOutlivesAKilledWorker() throws Exception {
    Outcome outcome = runParley(directory, "sample", "cluster");
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence(
            "epoch 2", "Killing worker 1", "Worker 0 stopped", "Worker 1 is ready", "PASSED");
  }

  @Test
  void aStandaloneSampleTakesNoRankCount() throws Exception {
    Outcome outcome = runParley(directory, "sample", "cluster", "-n", "3");
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains("Unknown option", "-n");
  }
}
