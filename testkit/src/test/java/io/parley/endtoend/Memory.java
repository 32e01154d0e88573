package io.parley.endtoend;

import io.parley.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.SplittableRandom;

/** Where a buffer lives, which decides the protocols that can move it. */
enum Memory {
  HEAP,
  NATIVE;

  /** Set for a rank whose back end needs a particular arena. */
  static final ThreadLocal<Arena> ARENA = new InheritableThreadLocal<>();

  MemorySegment allocate(long bytes) {
    return switch (this) {
      case HEAP -> MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
      case NATIVE ->
          Objects.requireNonNullElseGet(ARENA.get(), Arena::ofAuto).allocate(bytes, Long.BYTES);
    };
  }

  /** Bytes that depend on the seed and never repeat, so that a misplaced piece shows. */
  MemorySegment pattern(int bytes, int seed) {
    var array = new byte[bytes];
    new SplittableRandom(seed).nextBytes(array);
    return allocate(bytes).copyFrom(MemorySegment.ofArray(array));
  }

  Buffer message(int bytes, int seed) {
    return Buffer.of(pattern(bytes, seed));
  }

  Inbox inbox(int capacity) {
    return new Inbox(allocate(capacity + 2L * Inbox.MARGIN_BYTES));
  }
}
