package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Program;
import io.parley.Window;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs in a {@link Container}. */
@Tag("long")
class ContainerTest {
  @TempDir Path directory;

  @Test
  void fourRanksRunWithoutPtraceAndReclaimTheFilesOfAKilledJob() throws Exception {
    try (var container = new Container(directory)) {
      // Its parent never reaps it, like the first process of many containers.
      var unreaped = new ArrayList<>(List.of("sh", "-c", "\"$@\" & exec sleep 600", "sh"));
      unreaped.addAll(container.java(Doomed.class.getName()));
      try (Launch parent = container.run(unreaped)) {
        parent.awaitLines(1);
        ProcessHandle doomed = parent.family().getFirst();
        doomed.destroyForcibly();
        Launch.eventually("it is dead", () -> !Launch.isRunning(doomed));
        assertOnePrivateDirectory(container.resolve("/dev/shm"));

        var command = new ArrayList<>(container.java(WithoutCma.class.getName()));
        command.addAll(container.java(Launch.LAUNCHER, "run", "-n=4"));
        command.addAll(List.of("-J-XX:TieredStopAtLevel=1", Tenant.class.getName()));
        assertThat(outputOf(container, command))
            .hasSize(4)
            .allMatch(line -> line.startsWith("1 CPU, in /dev/shm/parley-"));
        assertThat(container.resolve("/dev/shm")).isEmptyDirectory();
      }
    }
  }

  @Test
  void fullSharedMemoryFallsBackOrNamesTheBytesNeeded() throws Exception {
    try (var container = new Container(directory)) {
      String noLog = ".*new log of length=\\d+ usable=\\d+.*";
      assertThat(outputOf(container, container.java(Squeezed.class.getName())))
          .zipSatisfy(
              List.of(
                  "empty, udp: ran in /dev/shm",
                  "mostly used: ran in /dev/shm",
                  "full: ran in .*/tmp",
                  "all full: this job needs \\d+ bytes in /dev/shm, which has 0 free.*--shm-size",
                  "filled before a link: .*a link needs \\d+ bytes in /dev/shm.*No space left on"
                      + " device",
                  "filled before a driver: .*a rank needs \\d+ bytes in /dev/shm.*",
                  "filled before an image: " + noLog),
              (line, pattern) -> assertThat(line).matches(pattern));
      assertThat(container.resolve("/dev/shm")).isEmptyDirectory();
    }
  }

  private static void assertOnePrivateDirectory(Path parent) throws IOException {
    try (Stream<Path> files = Files.list(parent)) {
      List<Path> left = files.toList();
      assertThat(left).hasSize(1);
      assertThat(Files.getAttribute(left.getFirst(), "unix:uid")).hasToString(Container.USER);
      assertThat(Files.getPosixFilePermissions(left.getFirst()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
  }

  private static List<String> outputOf(Container container, List<String> command) throws Exception {
    try (Launch launch = container.run(command)) {
      Outcome outcome = launch.finish("");
      assertThat(outcome.err()).as(outcome.out()).isEmpty();
      assertThat(outcome.status()).isZero();
      return outcome.out().lines().toList();
    }
  }

  private static void talk(Communicator world) {
    try (var traffic = new Traffic(world);
        Window window = traffic.expose(world)) {
      for (int step = 0; step < 8; step++) {
        traffic.step(world, window, step);
      }
    }
  }

  /** A job that waits to be killed. */
  static final class Doomed {
    private Doomed() {}

    static void main() {
      System.setProperty("parley.link", "ipc");
      Parley.run(
          1,
          _ -> {
            System.out.println("running");
            Thread.sleep(600_000);
          });
    }
  }

  /** A launched rank. */
  static final class Tenant {
    private Tenant() {}

    static void main() {
      try (Communicator world = Parley.init()) {
        talk(world);
        System.out.println(
            Runtime.getRuntime().availableProcessors()
                + " CPU, in "
                + System.getProperty("parley.job-directory"));
      }
    }
  }

  /** Runs jobs while it fills the container's mounts, and prints what became of each. */
  static final class Squeezed {
    private static final Path SHARED = Path.of("/dev/shm");
    private static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));
    private static final long MIB = 1 << 20;

    private Squeezed() {}

    static void main() throws IOException {
      attempt("empty, udp", "udp", 4, ContainerTest::talk);
      fill(SHARED, 21 * MIB);
      attempt("mostly used", "ipc", 2, ContainerTest::talk);
      fill(SHARED, 0);
      attempt("full", "ipc", 2, ContainerTest::talk);
      fill(SHARED, 0);
      fill(TEMPORARY, 0);
      attempt("all full", "ipc", 2, ContainerTest::talk);

      attempt("filled before a link", "ipc", 2, fillingMidway(2, 0));
      attempt("filled before a driver", "udp", 2, fillingMidway(2, 0));
      // Room for the two ends' publications, of three terms each, and for no image.
      System.setProperty("parley.aeron.term-length", "64KiB");
      attempt("filled before an image", "udp", 4, fillingMidway(4, 8 * (64 << 10)));
    }

    /** Ranks 0 and 1 first speak once the memory is full. Of four, each has had another link. */
    private static Program fillingMidway(int ranks, long leftBytes) {
      var all = new CyclicBarrier(ranks);
      return world -> {
        exchange(world, (world.rank() + 2) % ranks);
        all.await();
        if (world.rank() == 0) {
          fill(SHARED, leftBytes);
        }
        all.await();
        if (world.rank() < 2) {
          exchange(world, 1 - world.rank());
        } else {
          // Leaving would make room.
          world.probe(world.rank() - 2, 0);
        }
      };
    }

    private static void exchange(Communicator world, int peer) {
      world.sendReceive(Buffer.empty(), peer, 0, Buffer.empty(), peer, 0);
    }

    private static void attempt(String name, String link, int ranks, Program program)
        throws IOException {
      System.setProperty("parley.link", link);
      try {
        Parley.run(
            ranks,
            world -> {
              program.run(world);
              if (world.rank() == 0) {
                System.out.println(name + ": ran in " + (holdsJob(SHARED) ? SHARED : TEMPORARY));
              }
            });
      } catch (ParleyException | UncheckedIOException failure) {
        System.out.println(name + ": " + failure.getMessage());
      }
      Files.deleteIfExists(SHARED.resolve("filler"));
      Files.deleteIfExists(TEMPORARY.resolve("filler"));
    }

    private static boolean holdsJob(Path mount) {
      return mount.toFile().list((_, name) -> name.startsWith("parley-")).length > 0;
    }

    private static void fill(Path mount, long leftBytes) throws IOException {
      Traffic.require(mount.toFile().getTotalSpace() == 64 * MIB, "not the container's " + mount);
      var block = new byte[(int) MIB];
      try (OutputStream out = Files.newOutputStream(mount.resolve("filler"))) {
        for (long rest = mount.toFile().getUsableSpace() - leftBytes; rest > 0; rest -= MIB) {
          out.write(block, 0, (int) Math.min(rest, MIB));
        }
      }
    }
  }
}
