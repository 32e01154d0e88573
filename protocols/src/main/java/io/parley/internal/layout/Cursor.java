package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;

/** A position in a layout, and what is left of the segment there. Never rests on an empty one. */
public final class Cursor {
  private final Layout layout;
  private long position;
  private MemorySegment memory = MemorySegment.NULL;
  private long offset;
  private long length;

  public Cursor(Layout layout, long position) {
    this.layout = layout;
    advance(position);
  }

  public boolean hasRemaining() {
    return position < layout.bytes();
  }

  public long position() {
    return position;
  }

  /** The memory that the segment was cut from. */
  public MemorySegment memory() {
    return memory;
  }

  /** Where the position lies in {@link #memory()}. */
  public long offset() {
    return offset;
  }

  /** Bytes from the position to the end of the segment. */
  public long length() {
    return length;
  }

  /** What is left of the segment. */
  public MemorySegment segment() {
    return memory.asSlice(offset, length);
  }

  public void advance(long bytes) {
    position += bytes;
    if (bytes < length) {
      offset += bytes;
      length -= bytes;
    } else if (hasRemaining()) {
      layout.locate(position, layout.bytes() - position, this);
    } else {
      length = 0;
    }
  }

  void point(MemorySegment memory, long offset, long length) {
    this.memory = memory;
    this.offset = offset;
    this.length = length;
  }
}
