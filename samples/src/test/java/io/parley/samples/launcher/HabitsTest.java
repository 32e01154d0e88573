package io.parley.samples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users of other launchers expect of this one: locally, as threads, and through agents. */
@Tag("long")
@Timeout(240)
class HabitsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"processes", "threads", "agents"})
  void onSigtermHooksHaveTimeAndCanCommunicate(String how) throws Exception {
    try (Launch job = start(how, Stoppable.class.getName())) {
      job.awaitLines(2);
      job.handle().destroy();
      Outcome outcome = job.finish("");
      assertThat(outcome.out().lines().skip(2))
          .as(outcome.err())
          .containsExactly("saved by 2", "saved by 2");
      assertThat(outcome.status()).isEqualTo(143);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"processes", "agents"})
  void sigusr1ReachesTheRanks(String how) throws Exception {
    try (Launch job = start(how, Stoppable.class.getName())) {
      job.awaitLines(2);
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -USR1 " + job.handle().pid()).start().waitFor())
          .isZero();
      assertThat(job.finish("").err()).containsPattern("rank . exited with status 138 .SIGUSR1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"processes", "threads"})
  void aSourceProgramFindsItsResourcesAndReflectedClasses(String how) throws Exception {
    Files.writeString(directory.resolve("note.txt"), "beside");
    Files.writeString(
        directory.resolve("Plugin.java"),
        "public class Plugin implements Main.Named { public String name() { return \"plugged\"; }"
            + " }");
    Files.writeString(
        directory.resolve("Main.java"),
"""
public class Main {
  public interface Named { String name(); }
  public static void main(String[] args) throws Exception {
    var plugin = (Named) Class.forName("Plugin").getConstructor().newInstance();
    IO.println(plugin.name() + " " + new String(Main.class.getResourceAsStream("note.txt").readAllBytes()));
  }
}
""");
    try (Launch job = start(how, "Main.java")) {
      Outcome outcome = job.finish("");
      assertThat(outcome.out().lines())
          .as(outcome.err())
          .containsExactly("plugged beside", "plugged beside");
    }
  }

  @Test
  void inputThatNoRankReadsIsLeftWithAgentsTooAndRanksShareAPortRange() throws Exception {
    Files.writeString(directory.resolve("list"), "left\n");
    var command = new ArrayList<>(List.of("sh", "-c", "{ \"$@\" && cat; } <list", "sh"));
    command.addAll(Launch.java(Launch.LAUNCHER));
    command.addAll(List.of("run", "-n=4", "-Dparley.port-range=29700-29709"));
    command.addAll(placed("agents"));
    command.add(SlurmTest.Where.class.getName());
    try (var job = new Launch(new ProcessBuilder(command).directory(directory.toFile()))) {
      Outcome outcome = job.finish("");
      assertThat(outcome.out()).as(outcome.err()).contains("3 of 4").endsWith("left\n");
    }
  }

  @Test
  void aDeadlockBetweenHostsIsReported() throws Exception {
    try (Launch job =
        start(
            "agents",
            "--threads",
            "-Dparley.hang-report=1s",
            AsThreads.class.getName(),
            "deadlock")) {
      assertThat(job.finish("").err()).contains("DeadlockException", "in the cycle");
    }
  }

  @Test
  void aDebuggedRankWaitsOnLoopbackAndIsNamedMeanwhile() throws Exception {
    try (Launch job =
        start(
            "processes",
            "--debug=1:0",
            "-Dparley.hang-report=1s",
            "-Dparley.stop-timeout=1s",
            Stoppable.class.getName())) {
      int port = Integer.parseInt(job.awaitLines(1).getFirst().replaceFirst(".*\\D", ""));
      Launch.eventually(
          "rank 1 is named", () -> job.errors().contains("rank 1 has not called Parley.init()"));
      try (var debugger = new Socket(InetAddress.getLoopbackAddress(), port)) {
        debugger.getOutputStream().write("JDWP-Handshake".getBytes(UTF_8));
        assertThat(debugger.getInputStream().readNBytes(14))
            .asString(UTF_8)
            .isEqualTo("JDWP-Handshake");
      }
    }
  }

  private Launch start(String how, String... rest) throws IOException {
    return Launch.parley(
        directory,
        Stream.of(List.of("run", "-n=2"), placed(how), List.of(rest))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private List<String> placed(String how) throws IOException {
    return switch (how) {
      case "threads" -> List.of("--threads");
      case "agents" ->
          List.of(
              "--hostfile="
                  + Files.writeString(directory.resolve("hosts"), "localhost\n127.0.0.1\n"),
              "-Dparley.remote-shell=sh -c 'eval \"$1\"'");
      default -> List.of();
    };
  }
}
