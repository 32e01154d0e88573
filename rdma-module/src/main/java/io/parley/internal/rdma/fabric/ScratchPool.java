package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Registered scratch memory, a piece for each batch. Its size limits how many are under way. */
final class ScratchPool {
  private static final int COUNT = 32;
  private static final long SCRATCH_BYTES = 2 * Directory.RECORD_BYTES;

  private final ArrayDeque<Scratch> free = new ArrayDeque<>();

  /** Room for a copy of a peer's record, and for what is written to its gate. */
  record Scratch(MemorySegment record, MemorySegment gate, LocalMemory.Entry entry) {}

  ScratchPool(LocalMemory local, Arena arena) throws FabricException, RemoteMemoryException {
    MemorySegment all = arena.allocate(COUNT * SCRATCH_BYTES, SCRATCH_BYTES);
    LocalMemory.Entry entry = local.acquire(all, null);
    for (long at = 0; at < all.byteSize(); at += SCRATCH_BYTES) {
      free.add(
          new Scratch(
              all.asSlice(at, Directory.RECORD_BYTES),
              all.asSlice(at + Directory.RECORD_BYTES, Directory.GATE_BYTES),
              entry));
    }
  }

  @Nullable Scratch borrow() {
    return free.poll();
  }

  void giveBack(Scratch scratch) {
    free.push(scratch);
  }
}
