package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Registered scratch memory, a piece for each visit, which so bounds the visits under way. */
final class Notepads {
  private static final int COUNT = 32;
  private static final long PAD_BYTES = 2 * Directory.RECORD_BYTES;

  private final ArrayDeque<Pad> free = new ArrayDeque<>();

  /** Room for a copy of a peer's record, and for what is written to its gate. */
  record Pad(MemorySegment record, MemorySegment gate, LocalMemory.Entry entry) {}

  Notepads(LocalMemory local, Arena arena) throws FabricException, RemoteMemoryException {
    MemorySegment all = arena.allocate(COUNT * PAD_BYTES, PAD_BYTES);
    LocalMemory.Entry entry = local.acquire(all, null);
    for (long at = 0; at < all.byteSize(); at += PAD_BYTES) {
      free.add(
          new Pad(
              all.asSlice(at, Directory.RECORD_BYTES),
              all.asSlice(at + Directory.RECORD_BYTES, Directory.GATE_BYTES),
              entry));
    }
  }

  @Nullable Pad borrow() {
    return free.poll();
  }

  void giveBack(Pad pad) {
    free.push(pad);
  }
}
