package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With {@code --threads}, ranks share a JVM and still behave as processes do. */
class ThreadedJobTest {
  @TempDir Path directory;

  @Test
  void eachRankHasItsOwnStaticsStreamsAndHooks() throws Exception {
    Outcome outcome =
        run("typed\n", "-np", "2", "--tag-output", AsThreads.class.getName(), "apart");
    assertThat(outcome.err().lines()).containsExactlyInAnyOrder("[0] pooled", "[1] pooled");
    assertThat(outcome.out().lines())
        .containsExactlyInAnyOrder(
            "[0] calls 1, mine, input typed, rank 0",
            "[1] calls 1, mine, input null, rank 1",
            "[0] pids 0",
            "[1] pids 0");
    assertThat(outcome.status()).isZero();
  }

  @Test
  void anExitEndsOnlyItsOwnRank() throws Exception {
    Outcome outcome = run("", "-n", "3", "--keep-going", AsThreads.class.getName(), "exit");
    assertThat(outcome.out().lines()).containsExactly("outlived rank 1", "outlived rank 1");
    assertThat(outcome.err()).startsWith("parley: rank 1 exited with status 7");
    assertThat(outcome.status()).isEqualTo(7);
  }

  @Test
  @Tag("long")
  void theRankThatThrewIsBlamed() throws Exception {
    Outcome outcome = run("", "-n", "3", Misbehaving.class.getName(), "throw");
    assertThat(outcome.err().lines())
        .hasSize(2)
        .first()
        .isEqualTo("parley: rank 1 failed: java.lang.IllegalStateException: the real cause");
    assertThat(Path.of(outcome.out().lines().findFirst().orElseThrow())).doesNotExist();
  }

  @Test
  @Tag("long")
  void aDeadlockIsShownByStatusReportedAndTraced() throws Exception {
    try (Launch job =
        Launch.parley(
            directory,
            "run",
            "--threads",
            "-n=3",
            "--trace=t.json",
            "-Dparley.hang-report=5s",
            AsThreads.class.getName(),
            "deadlock")) {
      Launch.eventually(
          "status shows it",
          () ->
              Launch.runParley(directory, "status", "" + job.handle().pid())
                      .out()
                      .contains("rank 1 is in receive")
                  || !job.handle().isAlive());
      assertThat(job.finish("").err())
          .contains("DeadlockException", "in the cycle", "AsThreads.main");
      assertThat(directory.resolve("t.json")).content().contains("rank 0", "rank 2");
    }
  }

  private Outcome run(String input, String... arguments) throws Exception {
    try (Launch job =
        Launch.parley(
            directory,
            Stream.concat(Stream.of("run", "--threads"), Stream.of(arguments))
                .toArray(String[]::new))) {
      return job.finish(input);
    }
  }
}
