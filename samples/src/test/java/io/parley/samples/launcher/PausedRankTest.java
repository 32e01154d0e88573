package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks whose JVMs stand still for longer than the peer timeout. */
@Tag("long")
class PausedRankTest {
  private static final String SURVIVED = "2 ranks are left, and one is ";

  @TempDir Path directory;

  /**
   * Rank 1 keeps a collection waiting, and with it all its other threads, before it first sends.
   * Then it waits to be stopped.
   */
  static final class LongLoop {
    private LongLoop() {}

    static void main(String[] args) throws InterruptedException {
      Duration pause = Duration.ofSeconds(Long.parseLong(args[0]));
      try (Communicator world = Parley.init()) {
        while (world.rank() == 1 && pauseFor(pause).compareTo(pause.minusSeconds(1)) < 0) {
          System.err.println("the loop did not hold up the collection");
        }
        long left = world.allReduce(1, Op.SUM);
        world.barrier();
        if (world.rank() == 1) {
          System.out.println(left + " ranks are left, and one is " + ProcessHandle.current().pid());
          Thread.sleep(Duration.ofMinutes(2));
        }
        world.barrier();
      }
    }

    private static Duration pauseFor(Duration pause) throws InterruptedException {
      for (int i = 0; i < 20_000; i++) {
        spinUntil(System.nanoTime() + (i % 2) * 2000L, 20);
      }
      var tookNs = new long[1];
      Thread collecting =
          Thread.ofPlatform()
              .start(
                  () -> {
                    long startNs = System.nanoTime();
                    LockSupport.parkNanos(200_000_000);
                    Runtime.getRuntime().gc();
                    tookNs[0] = System.nanoTime() - startNs;
                  });
      spinUntil(System.nanoTime() + pause.toNanos(), Integer.MAX_VALUE);
      collecting.join();
      return Duration.ofNanos(tookNs[0]);
    }

    /** Under these collectors, the optimising compiler leaves a counted loop with no safepoint. */
    private static void spinUntil(long deadlineNs, int rounds) {
      for (int i = 0; i < rounds; i++) {
        if (System.nanoTime() - deadlineNs > 0) {
          return;
        }
      }
    }
  }

  /** The jobs run side by side, since each mostly waits for the clock. */
  @Test
  void aRankThatUsesTheProcessorIsNeverSilentAndOneThatIsStoppedIs() throws Exception {
    // Pekko would take 5 s to find a node unreachable, and only then would the timeout begin.
    try (Launch acrossHosts = start(10, "Parallel", twoHosts());
        Launch oneHost = start(5, "Serial", List.of())) {
      for (Launch job : List.of(oneHost, acrossHosts)) {
        String report = job.awaitLines(1).getFirst();
        assertThat(report).startsWith(SURVIVED);
        String stop = "kill -STOP " + report.substring(SURVIVED.length());
        assertThat(new ProcessBuilder("sh", "-c", stop).start().waitFor()).isZero();
      }
      for (Launch job : List.of(oneHost, acrossHosts)) {
        Outcome outcome = job.finish("");
        assertThat(outcome.err()).contains("rank 1", "3000 ms (parley.peer-timeout)");
        assertThat(outcome.status()).isNotZero();
      }
    }
  }

  /** Two agents on this machine, whose ranks make their link only when they first need it. */
  private List<String> twoHosts() throws IOException {
    Path hosts = Files.createTempFile(directory, "hosts", "");
    Files.writeString(hosts, "localhost\n127.0.0.1\n");
    return List.of(
        "--hostfile=" + hosts, "--link=tcp", "-Dparley.remote-shell=sh -c 'eval \"$1\"'");
  }

  private Launch start(int seconds, String collector, List<String> where) throws IOException {
    var words = new ArrayList<>(List.of("run", "-n=2", "-Dparley.peer-timeout=3s"));
    words.addAll(where);
    words.addAll(
        List.of(
            "-J-XX:+Use" + collector + "GC",
            "-J-XX:CompileCommand=quiet",
            "-J-XX:CompileCommand=BackgroundCompilation,*LongLoop::*,false",
            "-J-XX:CompileCommand=dontinline,*LongLoop::spinUntil",
            LongLoop.class.getName(),
            Integer.toString(seconds)));
    return Launch.parley(directory, words.toArray(String[]::new));
  }
}
