package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a job ends, the cause is named once and nothing is left behind. */
class JobEndingTest {
  @TempDir Path directory;

  @Test
  void theRankThatThrewIsBlamedAndNotThoseThatWaitedForIt() throws Exception {
    Outcome outcome = fail(3, "throw");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err().lines())
        .satisfiesExactly(
            line ->
                assertThat(line)
                    .isEqualTo(
                        "parley: rank 1 failed: java.lang.IllegalStateException: the real cause"),
            line -> assertThat(line).contains("Misbehaving.main"));
  }

  @Test
  @Tag("long")
  void aRankThatDiesGivesTheJobItsStatus() throws Exception {
    Outcome outcome = fail(2, "halt");
    assertThat(outcome.status()).isEqualTo(7);
    assertThat(outcome.err()).isEqualTo("parley: rank 1 exited with status 7\n");
  }

  @Test
  @Tag("long")
  void waitingForARankThatLeftFailsByItsName() throws Exception {
    Outcome outcome = fail(2, "leave");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err().lines().findFirst().orElseThrow())
        .startsWith("parley: rank 0 failed: io.parley.PeerFailedException")
        .containsIgnoringCase("rank 1");
  }

  @Test
  @Tag("long")
  void aSignalStopsEvenARankThatResistsAndItsChild() throws Exception {
    try (Launch launch = start(2, "hang")) {
      Path jobDirectory = Path.of(launch.awaitLines(2).getFirst());
      assertThat(jobDirectory).isDirectory();
      launch.handle().destroy();
      Outcome outcome = launch.finish("");
      assertThat(outcome.status()).isEqualTo(143);
      assertThat(outcome.err())
          .isEqualTo(
              "parley: interrupted; killed ranks [1], which had not stopped after 3000 ms"
                  + " (parley.stop-timeout)\n");
      assertThat(jobDirectory).doesNotExist();
      awaitAllGone(launch);
    }
  }

  @Test
  @Tag("long")
  void ranksCleanUpAfterALauncherThatWasKilled() throws Exception {
    try (Launch launch = start(2, "hang")) {
      Path jobDirectory = Path.of(launch.awaitLines(2).getFirst());
      launch.handle().destroyForcibly();
      awaitAllGone(launch);
      assertThat(Files.exists(jobDirectory)).isFalse();
    }
  }

  private static void awaitAllGone(Launch launch) throws Exception {
    assertThat(launch.family()).as("two ranks and a child").hasSize(3);
    Launch.eventually("all are gone", () -> launch.family().stream().noneMatch(Launch::isRunning));
  }

  private Outcome fail(int ranks, String how) throws Exception {
    try (Launch launch = start(ranks, how)) {
      Outcome outcome = launch.finish("");
      assertThat(outcome.out().lines())
          .as(outcome.err())
          .hasSize(ranks)
          .allSatisfy(jobDirectory -> assertThat(Path.of(jobDirectory)).doesNotExist());
      return outcome;
    }
  }

  private Launch start(int ranks, String how) throws Exception {
    return Launch.parley(
        directory,
        "run",
        "-n",
        "" + ranks,
        "-Dparley.stop-timeout=3s",
        Misbehaving.class.getName(),
        how);
  }
}
