package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A program's own failure ends its job at once, and one that it catches ends nothing. Parley's
 * timeouts are an hour here, so a job that waited for one would never end.
 */
@Timeout(120)
@Tag("long")
class ProgramFailureTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"window", "throw"})
  void anExceptionIsShownWhateverItCloses(String trouble) throws Exception {
    Outcome outcome = run(trouble);
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err())
        .startsWith("parley: rank 1 failed: java.lang.IllegalStateException: the real cause");
  }

  @Test
  void aFailingExitDoesNotWaitForItsSends() throws Exception {
    assertThat(run("7")).isEqualTo(new Outcome(7, "", "parley: rank 1 exited with status 7\n"));
  }

  @Test
  void aSuccessfulExitDeliversItsSends() throws Exception {
    assertThat(run("0")).isEqualTo(new Outcome(0, "received 1\n", ""));
  }

  @Test
  void aRankOutlastsAFullHeap() throws Exception {
    Outcome outcome = run("heap");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out()).isEqualTo("sum 14\n");
    assertThat(outcome.err()).isEmpty();
  }

  private Outcome run(String trouble) throws Exception {
    return Launch.runParley(
        directory,
        "run",
        "-n",
        "2",
        "-J-Xmx64m",
        "-J-Dparley.close-timeout=1h",
        "-J-Dparley.hang-report=1h",
        Failing.class.getName(),
        trouble);
  }
}
