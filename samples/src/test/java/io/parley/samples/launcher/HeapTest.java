package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.OperatingSystemMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How much memory the launcher lets its ranks take. */
@Tag("long")
class HeapTest {
  private static final long MIB = 1 << 20;

  /** The JVM rounds a heap's size up to whole regions. */
  private static final long ROUNDING = 32 * MIB;

  private static final long HOST_BYTES =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();

  @TempDir Path directory;

  /** Prints its heap's limit, unless somebody chose its collector or sized its generations. */
  static final class Limit {
    private Limit() {}

    static void main() {
      var jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      Stream.of("UseParallelGC", "UseSerialGC", "UseG1GC", "NewSize", "InitialTenuringThreshold")
          .map(jvm::getVMOption)
          .filter(option -> option.getOrigin() == VMOption.Origin.VM_CREATION)
          .forEach(
              option -> {
                throw new AssertionError(option);
              });
      System.out.println(jvm.getVMOption("MaxHeapSize").getValue());
    }
  }

  /** Replaces a 32 MiB array 64 times, and prints the most that was ever resident. */
  static final class Churn {
    private Churn() {}

    static void main() throws IOException {
      var grid = new long[4 << 20];
      for (int i = 0; i < 64; i++) {
        grid = grid.clone();
        grid[i] = i;
      }
      for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
        if (line.startsWith("VmHWM") && grid[63] == 63) {
          System.out.println(Long.parseLong(line.replaceAll("\\D", "")) * 1024);
        }
      }
    }
  }

  @Test
  void theHeapsOfAHostsRanksFitInItsMemory() throws Exception {
    assertThat(run(Limit.class, 5))
        .hasSize(5)
        .allSatisfy(limit -> assertThat(limit).isLessThan(HOST_BYTES * 3 / 4 / 5 + ROUNDING));
  }

  @Test
  void aHeapThatTheUserSetsIsKept() throws Exception {
    Path options = Files.writeString(directory.resolve("options"), "-XX:MaxRAMPercentage=50");
    assertThat(run(Limit.class, 4, "JDK_JAVA_OPTIONS=@" + options))
        .hasSize(4)
        .allSatisfy(limit -> assertThat(limit).isGreaterThan(HOST_BYTES / 2 - ROUNDING));
  }

  @Test
  void garbageDoesNotMakeARankGrowFarBeyondWhatIsLive() throws Exception {
    // The JVM starts with a heap of a 64th of the host, which is more on a very large one.
    assertThat(run(Churn.class, 1).getFirst()).isLessThan(Math.max(1024 * MIB, HOST_BYTES / 24));
  }

  private List<Long> run(Class<?> program, int ranks, String... variables) throws Exception {
    var command = new ArrayList<>(List.of("env"));
    command.addAll(List.of(variables));
    command.addAll(Launch.java(Launch.LAUNCHER));
    command.addAll(List.of("run", "-n=" + ranks, program.getName()));
    try (var launch = new Launch(new ProcessBuilder(command).directory(directory.toFile()))) {
      Launch.Outcome outcome = launch.finish("");
      assertThat(outcome.status()).as(outcome.err()).isZero();
      return outcome.out().lines().map(Long::valueOf).toList();
    }
  }
}
