package io.parley.samples.launcher;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class WindowProcessesTest {
  private static final int LONGS = 50_000;

  @Test
  void processesUpdateAWindowUnderItsLock(@TempDir Path directory) throws Exception {
    Launch.Outcome outcome =
        Launch.runParley(
            directory, "run", "-n", "3", "-J-XX:TieredStopAtLevel=1", Counting.class.getName());
    assertThat(outcome.status()).as(outcome.err()).isZero();
    long bytes = 10L * LONGS * Long.BYTES;
    assertThat(outcome.out().lines())
        .containsExactlyInAnyOrder("holds [60]", "got " + bytes + ", put " + bytes, "holds [60]");
  }

  /** Each rank adds 2 to all of the last rank's longs ten times, in mappable and heap memory. */
  static final class Counting {
    private Counting() {}

    static void main() {
      try (Communicator world = Parley.init();
          Communicator host = world.splitByHost();
          Arena arena = world.newArena()) {
        for (MemorySegment memory :
            List.of(arena.allocate(JAVA_LONG, LONGS), MemorySegment.ofArray(new long[LONGS]))) {
          try (Window window = host.expose(Buffer.of(memory, JAVA_LONG))) {
            for (int round = 0; round < 10; round++) {
              addTwo(window, 2);
            }
          }
          if (host.rank() == 2) {
            System.out.println(
                "holds "
                    + memory
                        .elements(JAVA_LONG)
                        .map(one -> one.get(JAVA_LONG, 0))
                        .distinct()
                        .toList());
          } else if (host.rank() == 0 && memory.isNative()) {
            System.out.println(
                "got "
                    + host.counters().get("bytes.get")
                    + ", put "
                    + host.counters().get("bytes.put"));
          }
        }
      }
    }

    private static void addTwo(Window window, int target) {
      long[] values = new long[LONGS];
      window.lock(target);
      window.get(Buffer.of(values), target, 0);
      window.flush(target);
      Arrays.setAll(values, i -> values[i] + 1);
      window.put(Buffer.of(values), target, 0);
      window.flush(target);
      Arrays.fill(values, 1);
      window.accumulate(Buffer.of(values), target, 0, Op.SUM);
      window.unlock(target);
    }
  }
}
