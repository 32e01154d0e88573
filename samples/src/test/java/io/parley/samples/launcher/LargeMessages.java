package io.parley.samples.launcher;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Sends a large message from each kind of native memory, and prints how each travelled. */
final class LargeMessages {
  private static final long BYTES = 4 << 20;

  private LargeMessages() {}

  static void main() {
    try (Communicator world = Parley.init();
        Arena plain = Arena.ofShared();
        Arena shared = world.newArena()) {
      for (Arena arena : List.of(plain, shared)) {
        MemorySegment sevens = arena.allocate(BYTES).fill((byte) 7);
        if (world.rank() == 0) {
          world.send(Buffer.of(sevens), 1, 0);
        } else {
          MemorySegment into = arena.allocate(BYTES);
          long before = world.counters().get("bytes.get");
          world.receive(Buffer.of(into), 0, 0);
          System.out.println(
              (into.mismatch(sevens) < 0 ? "intact, " : "damaged, ")
                  + (world.counters().get("bytes.get") > before ? "got" : "streamed"));
        }
      }
    }
  }
}
