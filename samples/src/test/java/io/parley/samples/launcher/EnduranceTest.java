package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Window;
import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Nothing grows with time. Each program has JVMs of its own, so that it measures only itself. */
@EnabledOnOs(OS.LINUX)
@Tag("long")
class EnduranceTest {
  private static final long SECONDS = Long.getLong("endurance.seconds", 0);

  /** A heap that is resident from the start, so that only a leak adds pages. */
  private static final List<String> FLAGS =
      List.of("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1");

  @TempDir Path directory;

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS) // The launch has a closer limit.
  void aLongJobStaysFlat() throws Exception {
    var arguments = new ArrayList<>(List.of("run", "-n=2"));
    FLAGS.forEach(flag -> arguments.add("-J" + flag));
    arguments.addAll(List.of(LongJob.class.getName(), Long.toString(SECONDS)));
    try (Launch launch = Launch.parley(directory, arguments.toArray(String[]::new))) {
      launch.allow(Duration.ofSeconds(SECONDS));
      assertFlat(launch.finish(""), 2);
    }
  }

  @Test
  void aThousandJobsInOneJvmStayFlat() throws Exception {
    var command = new ArrayList<>(Launch.java(ManyJobs.class.getName()));
    command.addAll(1, FLAGS);
    var builder = new ProcessBuilder(command).directory(directory.toFile());
    // Or glibc would keep the pages of rings that were freed.
    builder.environment().put("MALLOC_MMAP_THRESHOLD_", "131072");
    try (var launch = new Launch(builder)) {
      assertFlat(launch.finish(""), 1);
    }
  }

  private static void assertFlat(Outcome outcome, int processes) {
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out().lines().filter(line -> line.startsWith("flat"))).hasSize(processes);
    if (SECONDS > 0) {
      System.out.print(outcome.out());
    }
  }

  /** Makes, uses and closes all that a rank can: at full speed, then paced for so many seconds. */
  static final class LongJob {
    private static final int WARM_UP = 20;
    private static final int UNPACED = 120;
    private static final Duration PAUSE = Duration.ofMillis(100);

    private LongJob() {}

    static void main(String[] args) throws Exception {
      try (Communicator world = Parley.init()) {
        int round = 0;
        while (round < WARM_UP) {
          useEverything(world, round++);
        }
        Footprint before = Footprint.measure();
        long endNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[0]));
        while (round < UNPACED) {
          useEverything(world, round++);
        }
        while (world.allReduce(endNs - System.nanoTime(), Op.MIN) > 0) {
          useEverything(world, round++);
          Thread.sleep(PAUSE);
        }
        System.out.println(world + " made " + round + " rounds");
        before.requireStillHolds();
        world.barrier();
      }
    }

    private static void useEverything(Communicator world, int round) {
      try (var traffic = new Traffic(world);
          Communicator copy = world.duplicate();
          Window window = traffic.expose(copy)) {
        traffic.step(copy, window, 2 * round);
        traffic.step(copy, window, 2 * round + 1);
        Traffic.require(world.ireceive(Buffer.empty(), 0, round).cancel(), "not cancelled");
        Traffic.require(copy.iagree(round).toCompletableFuture().join() == round, "no agreement");
      }
    }
  }

  /** Some of the jobs fail, and some use the links of processes. */
  static final class ManyJobs {
    private static final int WARM_UP = 100;
    private static final int JOBS = 1000;

    private ManyJobs() {}

    static void main() throws Exception {
      for (int job = 0; job < WARM_UP; job++) {
        run(job);
      }
      Footprint before = Footprint.measure();
      for (int job = 0; job < JOBS; job++) {
        run(job);
      }
      before.requireStillHolds();
    }

    private static void run(int job) {
      List<String> links = List.of("ipc", "udp", "tcp");
      System.setProperty("parley.link", job % 100 < links.size() ? links.get(job % 100) : "auto");
      boolean fails = job % 7 == 0;
      try {
        Parley.run(
            2,
            world -> {
              world.allReduce(Buffer.of(new long[20_000]), Op.SUM);
              if (fails && world.rank() == 1) {
                throw new CancellationException();
              }
              world.barrier();
            });
        Traffic.require(!fails, "a failure was lost");
      } catch (CancellationException _) {
        // As planned.
      }
    }
  }
}
