package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;

/** One segment. */
final class Contiguous extends Layout {
  final MemorySegment memory;
  final long start;

  Contiguous(MemorySegment memory) {
    super(
        memory.byteSize(),
        Footprint.ownerOf(memory),
        memory.address(),
        memory.address() + memory.byteSize());
    this.memory = memory;
    this.start = 0;
  }

  private Contiguous(Contiguous whole, long position, long bytes) {
    super(bytes, whole.owner, whole.low + position, whole.low + position + bytes);
    this.memory = whole.memory;
    this.start = whole.start + position;
  }

  MemorySegment segment() {
    return memory.asSlice(start, bytes());
  }

  @Override
  public long segments() {
    return bytes() == 0 ? 0 : 1;
  }

  @Override
  public boolean isReadOnly() {
    return memory.isReadOnly();
  }

  @Override
  public boolean overlapsItself() {
    return false;
  }

  @Override
  Layout properSlice(long position, long length) {
    return new Contiguous(this, position, length);
  }

  @Override
  void copy(long position, long length, MemorySegment flat, long offset, boolean packing) {
    if (packing) {
      Copy.bytes(memory, start + position, flat, offset, length);
    } else {
      Copy.bytes(flat, offset, memory, start + position, length);
    }
  }

  @Override
  void locate(long position, long limit, Cursor cursor) {
    cursor.point(memory, start + position, limit);
  }

  @Override
  void addTo(Footprint footprint, long position, long length) {
    footprint.add(this, position, length, length, 1);
  }
}
