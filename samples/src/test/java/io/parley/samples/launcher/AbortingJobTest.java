package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class AbortingJobTest {
  @TempDir Path directory;

  /** Rank 2 is stopped for two seconds, in which rank 1 aborts and the others fail. */
  static final class AbortsBesideAStoppedRank {
    private AbortsBesideAStoppedRank() {}

    static void main(String[] args) throws Exception {
      try (Communicator world = Parley.init()) {
        if (world.rank() == 2) {
          long pid = ProcessHandle.current().pid();
          String script = "kill -STOP %1$s; : >stopped; sleep 2; kill -CONT %1$s".formatted(pid);
          new ProcessBuilder("sh", "-c", script).start().waitFor();
        } else if (world.rank() == 1) {
          while (!Files.exists(Path.of("stopped"))) {
            Thread.sleep(10);
          }
          world.abort(7);
        }
        world.barrier();
      }
    }
  }

  @Test
  @Timeout(120)
  void underASchedulerEvenARankThatWasStoppedHearsOfIt() throws Exception {
    int port;
    try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    try (Launch first = scheduled(0, port);
        Launch second = scheduled(1, port);
        Launch third = scheduled(2, port)) {
      for (Launch rank : List.of(first, second, third)) {
        assertThat(rank.finish("").err())
            .contains("barrier failed: rank 1 has called abort with status 7");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"--keep-going, 7, 7", "--threads, 0, 0", "--threads --keep-going, 256, 1"})
  void theJobEndsNowWithThatStatus(String options, String asked, int status) throws Exception {
    Files.writeString(
        directory.resolve("Aborting.java"),
        """
        import io.parley.*;

        void main(String[] args) throws Exception {
          Communicator world = Parley.init();
          world.barrier();
          if (world.rank() == 1) {
            IO.print("last words");
            world.abort(Integer.parseInt(args[0]));
            IO.print(" and more");
          }
          Thread.sleep(1_000_000);
        }
        """);
    Outcome outcome =
        Launch.runParley(directory, ("run -n 2 " + options + " Aborting.java " + asked).split(" "));
    assertThat(outcome.err()).isEqualTo("parley: rank 1 called abort with status " + status + "\n");
    assertThat(outcome.status()).isEqualTo(status);
    assertThat(outcome.out().strip()).isEqualTo("last words");
  }

  private Launch scheduled(int rank, int port) throws IOException {
    var command = new ProcessBuilder(Launch.java(AbortsBesideAStoppedRank.class.getName()));
    command
        .environment()
        .putAll(
            Map.of(
                "PARLEY_RANK",
                "" + rank,
                "PARLEY_SIZE",
                "3",
                "PARLEY_COORDINATOR",
                "127.0.0.1:" + port,
                "PARLEY_SECRET",
                "known-to-three-ranks-on-loopback"));
    return new Launch(command.directory(directory.toFile()));
  }
}
