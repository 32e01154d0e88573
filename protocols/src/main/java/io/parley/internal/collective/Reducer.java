package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;

/**
 * Combines layouts element by element, through arrays small enough to stay in the nearest cache.
 */
public record Reducer(Operator operator, ElementType type) {
  private static final int CHUNK_BYTES = 4096;

  /** Sets {@code out} to {@code left op right}. It may be either of them. */
  void combine(Layout left, Layout right, Layout out) {
    long chunk = Math.min(CHUNK_BYTES, out.bytes());
    MemorySegment a = Kernels.newArray(type, (int) type.count(chunk));
    MemorySegment b = Kernels.newArray(type, (int) type.count(chunk));
    for (long position = 0; position < out.bytes(); position += chunk) {
      long length = Math.min(chunk, out.bytes() - position);
      left.pack(position, length, a, 0);
      right.pack(position, length, b, 0);
      Kernels.apply(
          operator,
          a.heapBase().orElseThrow(),
          b.heapBase().orElseThrow(),
          (int) type.count(length));
      out.unpack(position, length, b, 0);
    }
  }
}
