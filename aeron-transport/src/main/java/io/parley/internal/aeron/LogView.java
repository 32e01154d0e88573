package io.parley.internal.aeron;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Sees the Aeron log behind a buffer as a segment, without making one for each frame. */
final class LogView {
  private @Nullable ByteBuffer mapping;
  private MemorySegment log = MemorySegment.NULL;

  @SuppressWarnings("ReferenceEquality") // Equality would compare the contents.
  MemorySegment logOf(DirectBuffer buffer) {
    ByteBuffer current = buffer.byteBuffer();
    if (current != mapping) {
      mapping = current;
      log = MemorySegment.ofBuffer(current.duplicate().clear());
    }
    return log;
  }

  /** Where the buffer starts in the segment that {@link #logOf} returned. */
  long startOf(DirectBuffer buffer) {
    return buffer.addressOffset() - log.address();
  }
}
