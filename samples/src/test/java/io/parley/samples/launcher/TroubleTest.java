package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real processes that are killed, stopped or deadlocked. {@link Troubled} checks what ranks see.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class TroubleTest {
  private static final Duration PAUSE = Duration.ofSeconds(20);

  @TempDir static Path directory;

  private static Launch paused;
  private static FutureTask<Outcome> resumed;

  /** The other tests run during the pause. */
  @BeforeAll
  static void pauseARank() throws Exception {
    paused = start("paused", "-n", "2");
    ProcessHandle rank = ranksOf(paused, 2).get(1);
    Thread.sleep(300); // Into the traffic.
    assertThat(signal("STOP", rank)).isTrue();
    resumed =
        new FutureTask<>(
            () -> {
              Thread.sleep(PAUSE);
              assertThat(signal("CONT", rank)).isTrue();
              return paused.finish("enough");
            });
    Thread.ofPlatform().daemon().start(resumed);
  }

  @AfterAll
  static void endThePausedJob() throws InterruptedException {
    if (resumed != null) {
      resumed.cancel(true);
    }
    if (paused != null) {
      paused.close();
    }
  }

  @Test
  void survivorsOutlastTwoKillsAndStatusAndTraceShowIt() throws Exception {
    try (Launch launch = start("killed", "-n", "4", "--keep-going", "--trace", "killed.json")) {
      List<ProcessHandle> ranks = ranksOf(launch, 4);
      assertThat(awaitStatus(launch, "4 of 4 ranks"))
          .contains(
              "in the cycle rank 0 -> ",
              "rank 1 is in allReduce at",
              "rank 2 is in receive at",
              "(Troubled.java:",
              "waiting for its receive from rank 0 with tag 77");
      ranks.get(2).destroyForcibly();
      launch.awaitLines(4 + 3);
      assertThat(awaitStatus(launch, "rank 1 is in shrink", "rank 3 is in shrink"))
          .contains("2 of 4 ranks");
      ranks.get(0).destroyForcibly();

      Outcome outcome = launch.finish("");
      assertThat(outcome.err().lines())
          .satisfiesExactly(
              line -> assertThat(line).startsWith("parley: rank 2 exited with status 137"),
              line -> assertThat(line).startsWith("parley: rank 0 exited with status 137"),
              line -> assertThat(line).endsWith("these had failed: rank 2, rank 0"));
      assertThat(outcome.out()).endsWith("two left\ntwo left\n");
      assertThat(outcome.status()).isEqualTo(137);
    }
    assertThat(traced("killed.json", 2, "b", "args.call").getLast()).contains("rank 0 with tag 77");
    assertThat(traced("killed.json", 0, "e", "name")).contains("allReduce", "agree", "shrink");
    for (int survivor : List.of(1, 3)) {
      assertThat(traced("killed.json", survivor, "e", "name"))
          .contains("send", "receive", "transfer", "allReduce", "shrink")
          .hasSameSizeAs(traced("killed.json", survivor, "b", "name"));
      assertThat(traced("killed.json", survivor, "e", "args.outcome"))
          .contains("done", "rank 0 has revoked the communicator")
          .anyMatch(outcome -> outcome.startsWith("rank 2 "));
    }
  }

  @Test
  void onlyACertainDeadlockEndsTheJob() throws Exception {
    try (Launch launch =
        start("deadlocked", "-n", "2", "-Dparley.hang-report=80ms", "--trace", "stuck.json")) {
      Outcome outcome = launch.finish("");
      assertThat(outcome.err())
          .containsSubsequence(
              "Ranks have long been waiting for each other",
              "but thread \"rescuer\" could still act",
              "failed: io.parley.DeadlockException: deadlock, in the cycle rank 0 -> rank 1 -> rank"
                  + " 0",
              "rank 0 is in receive at"
                  + " io.parley.samples.launcher.Troubled.deadlocked(Troubled.java:",
              "waiting for its receive from rank 1 with tag 7",
              "near miss: 3 ints from rank 1 with tag 8");
      assertThat(outcome.status()).isEqualTo(1);
    }
    for (int rank = 0; rank < 2; rank++) {
      assertThat(traced("stuck.json", rank, "b", "args.call"))
          .contains("barrier", "receive from rank " + (1 - rank) + " with tag 7");
    }
  }

  @Test
  void aRankStoppedPastTheTimeoutIsFailedByNameAndWritesNoMore() throws Exception {
    try (Launch launch =
        start(
            "silent",
            "-n",
            "2",
            "--keep-going",
            "-Dparley.peer-timeout=3s",
            "-Dparley.remote-memory=mapped",
            "-Dparley.rendezvous=put")) {
      ProcessHandle rank = ranksOf(launch, 2).get(1);
      assertThat(signal("STOP", rank)).isTrue();
      launch.awaitLines(2 + 1);
      signal("CONT", rank); // The launcher may have killed it already.
      Launch.eventually("it is gone", () -> !rank.isAlive());
      Outcome outcome = launch.finish("");
      assertThat(outcome.out()).as(outcome.err()).endsWith("untouched\n");
      assertThat(outcome.err()).contains("rank 1 failed: it showed no sign of life for 3000 ms");
      assertThat(outcome.status()).isNotZero();
    }
  }

  @Test
  void mistakesAreNamedOnce() throws Exception {
    assertThat(Launch.runParley(directory, "status", "" + ProcessHandle.current().pid()))
        .matches(outcome -> outcome.status() == 2 && outcome.err().contains("no job running"));
    try (Launch launch = start("killed", "-n", "1", "--trace", "missing/trace.json")) {
      assertThat(launch.finish(""))
          .matches(outcome -> outcome.status() == 2 && outcome.err().contains("cannot write in"));
    }
    assertThat(
            Launch.runParley(directory, "run", "-n", "2", "--keep-going", Launch.class.getName())
                .err())
        .hasLineCount(1)
        .contains("main");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aRankStoppedForTwentySecondsCarriesOnWithNothingLost() throws Exception {
    Outcome outcome = resumed.get();
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out().lines().skip(2).map(Duration::parse))
        .as("each rank's longest round")
        .hasSize(2)
        .anySatisfy(longest -> assertThat(longest).isGreaterThan(PAUSE.minusSeconds(1)));
  }

  private static Launch start(String trouble, String... options) throws Exception {
    var arguments = new ArrayList<>(List.of("run", "-J-XX:TieredStopAtLevel=1"));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(Troubled.class.getName(), trouble));
    return Launch.parley(directory, arguments.toArray(String[]::new));
  }

  /** By rank, and taken from the launcher's own children. */
  private static List<ProcessHandle> ranksOf(Launch launch, int count) throws Exception {
    return launch.awaitLines(count).stream()
        .sorted()
        .map(
            line ->
                launch.family().stream()
                    .filter(child -> line.endsWith(" " + child.pid()))
                    .findFirst()
                    .orElseThrow())
        .toList();
  }

  private static boolean signal(String name, ProcessHandle rank) throws Exception {
    return rank.isAlive()
        && new ProcessBuilder("sh", "-c", "kill -" + name + " " + rank.pid()).start().waitFor()
            == 0;
  }

  private static String awaitStatus(Launch job, String... parts) throws Exception {
    var shown = new ArrayList<String>();
    Thread.sleep(1000); // A wait shows no sooner.
    Launch.eventually(
        "status shows " + List.of(parts),
        () -> {
          Outcome status = Launch.runParley(directory, "status", "" + job.handle().pid());
          assertThat(status.status()).as(status.err()).isZero();
          shown.add(status.out());
          return Stream.of(parts).allMatch(status.out()::contains);
        });
    return shown.getLast();
  }

  /** One field of those events of a rank that have it. */
  private static List<String> traced(String file, int rank, String phase, String field)
      throws Exception {
    try (Stream<Path> files = Files.list(directory)) {
      assertThat(files).noneMatch(left -> left.getFileName().toString().startsWith(".parley"));
    }
    Config trace =
        ConfigFactory.parseString(
            Files.readString(directory.resolve(file)),
            ConfigParseOptions.defaults().setSyntax(ConfigSyntax.JSON));
    return trace.getConfigList("traceEvents").stream()
        .filter(event -> event.getInt("pid") == rank && event.getString("ph").equals(phase))
        .filter(event -> event.hasPath(field))
        .map(event -> event.getString(field))
        .toList();
  }
}
