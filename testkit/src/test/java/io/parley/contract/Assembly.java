package io.parley.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.link.Link;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Puts together a frame that a link passes on as it comes. */
final class Assembly implements Link.Remainder {
  /** What the link is offered to read into. */
  enum Place {
    NONE,
    OPEN,
    CLOSED
  }

  private final MemorySegment frame;
  private final Place place;
  private final Consumer<ByteBuffer> whenWhole;
  private int filled;
  int placedBytes;

  Assembly(int frameBytes, Place place, Consumer<ByteBuffer> whenWhole) {
    this.frame = Arena.ofAuto().allocate(frameBytes);
    this.place = place;
    this.whenWhole = whenWhole;
  }

  @Override
  public int missingBytes() {
    return (int) frame.byteSize() - filled;
  }

  @Override
  public MemorySegment place() {
    return switch (place) {
      case NONE -> null;
      case OPEN -> frame.asSlice(filled);
      case CLOSED -> {
        try (Arena arena = Arena.ofShared()) {
          yield arena.allocate(missingBytes());
        }
      }
    };
  }

  @Override
  public void placed(int bytes) {
    placedBytes += bytes;
    advance(bytes);
  }

  @Override
  public void take(MemorySegment memory, long offset, int bytes) {
    MemorySegment.copy(memory, offset, frame, filled, bytes);
    advance(bytes);
  }

  private void advance(int bytes) {
    filled += bytes;
    if (missingBytes() == 0) {
      whenWhole.accept(ByteBuffer.wrap(frame.toArray(JAVA_BYTE)));
    }
  }
}
