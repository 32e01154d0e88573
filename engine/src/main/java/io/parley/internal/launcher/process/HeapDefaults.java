package io.parley.internal.launcher.process;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Makes a host's ranks share its memory. Each JVM would allow its heap a quarter, and grow towards
 * that eagerly, as if it were alone.
 */
public final class HeapDefaults {
  /** The ranks' heaps get so many quarters together, which leaves one for everything else. */
  private static final int QUARTERS = 3;

  private static final long LEAST_BYTES = 64 << 20;

  /** A file of options may set a heap too. */
  private static final Pattern SETS_HEAP =
      Pattern.compile(
          "-Xmx|-XX:(MaxHeapSize|MaxRAM|MinRAM|ErgoHeapSizeLimit|\\+AggressiveHeap|VMOptionsFile|Flags)");

  private static final Pattern TUNES_COLLECTOR =
      Pattern.compile("-XX:(GCTimeRatio|\\+Use(Parallel|Shenandoah|Z)GC)");

  private HeapDefaults() {}

  /** None if the user has set a heap. */
  public static List<String> jvmFlags(int ranksOnHost, boolean inOneJvm, List<String> commandLine) {
    var options = new ArrayList<>(commandLine);
    if (Jvm.OPTION_VARIABLES.stream().anyMatch(System.getenv()::containsKey)) {
      // This JVM has the ranks' environment, and has read the variables and the files they name.
      options.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
    if (anyBeginsWith(SETS_HEAP, options)) {
      return List.of();
    }
    var flags = new ArrayList<String>();
    if (inOneJvm) {
      flags.add("-XX:MaxRAMPercentage=" + 25 * Math.min(QUARTERS, ranksOnHost));
    } else if (ranksOnHost > QUARTERS) {
      // Unlike -Xmx, this never raises the JVM's own choice, and gives way to a larger -Xms.
      flags.add(
          "-XX:ErgoHeapSizeLimit="
              + Math.max(LEAST_BYTES, hostBytes() / 4 * QUARTERS / ranksOnHost));
    }
    if (!anyBeginsWith(TUNES_COLLECTOR, options)) {
      // G1 doubles a small heap once collections take 1% of the time, however little is live.
      flags.add("-XX:GCTimeRatio=4");
    }
    return flags;
  }

  /** In a container, this is the container's limit. */
  private static long hostBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  private static boolean anyBeginsWith(Pattern start, List<String> options) {
    return options.stream().anyMatch(option -> start.matcher(option).lookingAt());
  }
}
