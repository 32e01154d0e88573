package io.parley;

import io.parley.internal.layout.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A private copy of a layout's bytes. A large one lies off the heap, and is freed when closed. */
final class Snapshot implements AutoCloseable {
  /** Closing a shared arena briefly stops every thread, which only a long copy makes up for. */
  private static final long MAX_HEAP_BYTES = 1 << 20;

  private final @Nullable Arena arena;
  private final Layout layout;

  Snapshot(Layout original) {
    long bytes = original.bytes();
    arena = bytes > MAX_HEAP_BYTES ? Arena.ofShared() : null;
    MemorySegment copy =
        arena == null
            ? MemorySegment.ofArray(new byte[(int) bytes])
            : arena.allocate(bytes, Long.BYTES);
    layout = Layout.of(copy);
    try {
      original.pack(0, bytes, copy, 0);
    } catch (IllegalStateException closed) {
      close();
      throw new ParleyException(Layout.CLOSED_ARENA, closed);
    }
  }

  Layout layout() {
    return layout;
  }

  @Override
  public void close() {
    if (arena != null) {
      arena.close();
    }
  }
}
