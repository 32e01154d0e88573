package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.launcher.Launch.Outcome;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the native layer off, binding a C function fails, and /proc, /sys and /dev/shm are gone. */
class WithoutLinuxTest {
  private static final String OFF = "-Dparley-native=off";

  @TempDir Path directory;

  @Test
  void everyLinkWorksBetweenThreads() throws Exception {
    Outcome outcome = runWithoutLinux(EveryLink.class.getName());
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.out().lines())
        .containsExactly(
            "auto: intact, copied",
            "ipc: intact, streamed",
            "udp: intact, streamed",
            "tcp: intact, streamed");
    assertThat(outcome.status()).isZero();
  }

  @Test
  @Tag("long")
  void aLaunchedJobStreamsItsLargeMessages() throws Exception {
    Outcome outcome =
        runWithoutLinux(Launch.LAUNCHER, "run", "-n", "2", OFF, LargeMessages.class.getName());
    assertThat(outcome).isEqualTo(new Outcome(0, "intact, streamed\n".repeat(2), ""));
  }

  private Outcome runWithoutLinux(String mainClass, String... arguments) throws Exception {
    var command = new ArrayList<>(Launch.java(mainClass));
    command.add(1, OFF);
    command.addAll(List.of(arguments));
    try (var launch = new Launch(new ProcessBuilder(command).directory(directory.toFile()))) {
      return launch.finish("");
    }
  }

  /** On each link, sends a large array there and has it sent back from newArena() memory. */
  static final class EveryLink {
    private static final int BYTES = 2 << 20;

    private EveryLink() {}

    static void main() {
      for (String link : List.of("auto", "ipc", "udp", "tcp")) {
        System.setProperty("parley.link", link);
        Parley.run(2, world -> echo(world, link));
      }
    }

    private static void echo(Communicator world, String link) {
      try (Arena arena = world.newArena()) {
        MemorySegment memory = arena.allocate(BYTES);
        if (world.rank() == 1) {
          world.receive(Buffer.of(memory), 0, 0);
          world.send(Buffer.of(memory), 0, 0);
          return;
        }
        var sent = new byte[BYTES];
        new SplittableRandom(1).nextBytes(sent);
        world.send(Buffer.of(sent), 1, 0);
        world.receive(Buffer.of(memory), 1, 0);
        System.out.println(
            link
                + (memory.mismatch(MemorySegment.ofArray(sent)) < 0 ? ": intact, " : ": damaged, ")
                + (world.counters().get("bytes.streamed") == 2L * BYTES ? "streamed" : "copied"));
      }
    }
  }
}
