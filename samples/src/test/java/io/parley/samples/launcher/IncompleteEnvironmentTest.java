package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IncompleteEnvironmentTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"PARLEY_RANK", "SLURM_PROCID", "JOB_COMPLETION_INDEX"})
  void aRankAloneIsAnErrorThatNamesWhatIsMissing(String variable) throws Exception {
    var command = new ProcessBuilder(Launch.java("io.parley.samples.heat.Heat"));
    command.environment().keySet().removeIf(name -> name.matches("(PARLEY|SLURM|JOB)_.*"));
    command.environment().putAll(Map.of(variable, "0", "SLURM_STEP_ID", "0"));
    try (var rank = new Launch(command.directory(directory.toFile()))) {
      Outcome outcome = rank.finish("");
      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.out()).isEmpty();
      assertThat(outcome.err())
          .contains(variable + " says", "PARLEY_SIZE", "PARLEY_COORDINATOR", "PARLEY_SECRET");
    }
  }
}
