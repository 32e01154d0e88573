package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each round kills one {@link Survivor} of a job, at a random moment of its traffic. */
@Tag("long")
class SoakTest {
  private static final int ROUNDS = Integer.getInteger("soak.rounds", 6);
  private static final List<String> LINKS = List.of("ipc", "udp", "tcp");
  private static final int MOST_KILLS = 5;
  private static final int LATEST_KILL_MS = 300;
  private static final long GOAL_MS = 1000;

  /** For each round, from the kill until the last survivor's requests had ended. */
  private static final List<Long> DELAYS_MS = new CopyOnWriteArrayList<>();

  @TempDir Path directory;

  private record Report(long pid, long endedMs, Path jobDirectory) {
    static Report parse(String line) {
      String[] fields = line.split(" ", 3);
      return new Report(Long.parseLong(fields[0]), Long.parseLong(fields[1]), Path.of(fields[2]));
    }
  }

  static List<Arguments> jobs() {
    int kills = Math.min(MOST_KILLS, Math.ceilDiv(ROUNDS, LINKS.size()));
    var jobs = new ArrayList<Arguments>();
    for (int left = ROUNDS; left > 0; left -= kills) {
      String link = LINKS.get(jobs.size() % LINKS.size());
      int firstSteps = jobs.size() / LINKS.size() % 2 == 0 ? 1 : 0;
      jobs.add(Arguments.of(link, Math.min(left, kills) + 1, firstSteps));
    }
    return jobs;
  }

  @ParameterizedTest(name = "{index}: {0}, {1} ranks")
  @MethodSource("jobs")
  void survivorsLearnOfEachDeathAndCarryOn(String link, int ranks, int firstSteps)
      throws Exception {
    try (Launch launch =
        Launch.parley(
            directory,
            "run",
            "-n=" + ranks,
            "--keep-going",
            "--link=" + link,
            "-J-XX:TieredStopAtLevel=1",
            Survivor.class.getName(),
            Integer.toString(firstSteps))) {
      RandomGenerator random = RandomGenerator.getDefault();
      int lines = ranks;
      List<Report> alive = lastReports(launch, lines, ranks);
      while (alive.size() > 1) {
        long victim = alive.get(random.nextInt(alive.size())).pid;
        Thread.sleep(random.nextInt(LATEST_KILL_MS));
        long killedMs = System.currentTimeMillis();
        assertThat(ProcessHandle.of(victim).map(ProcessHandle::destroyForcibly))
            .as(launch.errors())
            .contains(true);
        lines += alive.size() - 1;
        alive = lastReports(launch, lines, alive.size() - 1);
        DELAYS_MS.add(alive.stream().mapToLong(Report::endedMs).max().orElseThrow() - killedMs);
      }

      Outcome outcome = launch.finish("");
      assertThat(outcome.err().lines().filter(line -> !line.contains("the job has ended")))
          .as("the kills, and nothing else")
          .hasSize(ranks - 1)
          .allMatch(line -> line.matches("parley: rank \\d+ exited with status 137 .*"));
      assertThat(outcome.status()).isEqualTo(137);
      assertThat(alive.getFirst().jobDirectory).doesNotExist();
      assertThat(launch.family()).isNotEmpty().noneMatch(Launch::isRunning);
      assertThat(directory).isDirectoryNotContaining("glob:**/hs_err*");
    }
  }

  /** Not asserted, since a busy machine would miss the goal. */
  @AfterAll
  static void reportDelays() {
    List<Long> sorted = DELAYS_MS.stream().sorted().toList();
    if (System.getProperty("soak.rounds") != null && !sorted.isEmpty()) {
      System.out.printf(
          "%d rounds; from kill to last request ended: median %d ms, worst %d ms, %d over %d ms%n",
          sorted.size(),
          sorted.get(sorted.size() / 2),
          sorted.getLast(),
          sorted.stream().filter(delay -> delay > GOAL_MS).count(),
          GOAL_MS);
    }
  }

  private static List<Report> lastReports(Launch launch, int lines, int count) throws Exception {
    return launch.awaitLines(lines).stream().skip(lines - count).map(Report::parse).toList();
  }
}
