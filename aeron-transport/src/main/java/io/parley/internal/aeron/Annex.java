package io.parley.internal.aeron;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.link.Link;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Where an IPC link's long frames lie, while its log carries only their places. Aeron zeroes every
 * byte of a log after it is read, which for bulk data is a third pass over memory and sends each
 * cache line between the cores once more. This ring is never zeroed.
 *
 * <p>The file's first word is the position up to which the reader has finished.
 */
final class Annex implements AutoCloseable {
  static final long FULL = -1;

  private static final VarHandle FINISHED = JAVA_LONG.varHandle();
  private static final int RING_AT = 4096;

  private final MemorySegment memory;

  private final Arena arena = Arena.ofShared();
  private final long capacity;
  private final @Nullable FrameCopier copier;

  /** The writer's next position, and how far it last knew that it could go. */
  private long tail;

  private long limit;

  private Annex(FileChannel file, boolean mayBypass) throws IOException {
    copier = mayBypass ? new FrameCopier(arena) : null;
    capacity = file.size() - RING_AT;
    if (Long.bitCount(capacity) != 1) {
      throw new IOException("its ring has " + capacity + " bytes");
    }
    memory = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size(), arena);
  }

  /** For the writer. The capacity is a power of two. */
  static Annex create(Path path, int capacity, boolean mayBypass) throws IOException {
    try (var file =
        FileChannel.open(
            path,
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      // Written out, since touching a mapped page for which there is no room is a SIGBUS.
      for (ByteBuffer zeros = ByteBuffer.allocate(RING_AT); file.size() < RING_AT + capacity; ) {
        file.write(zeros.hasRemaining() ? zeros : zeros.clear());
      }
      return new Annex(file, mayBypass);
    }
  }

  /** For the reader. The file needs no name after this. */
  static Annex take(Path path) throws IOException {
    try (var file =
        FileChannel.open(
            path,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE)) {
      return new Annex(file, false);
    }
  }

  /** Where the frame would go, or {@link #FULL}. Its payload would start on a cache line. */
  long placeFor(Frame frame) {
    long lapEnd = (tail | (capacity - 1)) + 1;
    long position = placeFrom(tail, frame);
    if (position + frame.bytes() > lapEnd) {
      position = placeFrom(lapEnd, frame);
    }
    if (position + frame.bytes() > limit) {
      limit = (long) FINISHED.getAcquire(memory, 0L) + capacity;
    }
    return position + frame.bytes() > limit ? FULL : position;
  }

  void write(Frame frame, long position) {
    if (copier == null || isShort(frame)) {
      frame.copyTo(memory, offsetOf(position));
    } else {
      copier.copy(frame, memory, offsetOf(position));
    }
    tail = (position + frame.bytes() + BitUtil.CACHE_LINE_LENGTH - 1) & -BitUtil.CACHE_LINE_LENGTH;
  }

  /** Passes on the frame at this position, and gives its room back. */
  void read(long position, Link.Reader reader) {
    long offset = offsetOf(position);
    long room = memory.byteSize() - offset;
    // One that does not fit is cut short, so that the reader finds it malformed.
    int bytes =
        room < Header.PREFIX_BYTES
            ? 0
            : Math.clamp(Header.frameBytes(memory, offset), 0, (int) room);
    reader.onFrame(memory, offset, bytes);
    FINISHED.setRelease(memory, 0L, position + bytes);
  }

  @Override
  public void close() {
    arena.close();
  }

  private long placeFrom(long line, Frame frame) {
    long payloadAt = line + BitUtil.CACHE_LINE_LENGTH;
    int gap = copier == null || isShort(frame) ? 0 : copier.gapBefore(frame, offsetOf(payloadAt));
    return payloadAt + gap - frame.headerBytes();
  }

  private static boolean isShort(Frame frame) {
    return frame.payloadBytes() <= CacheBypass.BLOCK_BYTES;
  }

  private long offsetOf(long position) {
    return RING_AT + (position & (capacity - 1));
  }
}
