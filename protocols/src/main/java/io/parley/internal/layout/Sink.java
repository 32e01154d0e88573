package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;

/**
 * A place that bytes can be unpacked into, though it is no memory: it does something else with
 * them. Pieces may come in any order, each byte once. It cannot be read or registered.
 */
public abstract non-sealed class Sink extends Layout {
  protected Sink(long bytes) {
    super(bytes, null, 0, 0);
  }

  /** Takes the bytes for a range of this sink. */
  protected abstract void take(long position, long length, MemorySegment from, long offset);

  @Override
  public final long segments() {
    return 0;
  }

  @Override
  public final boolean isReadOnly() {
    return false;
  }

  @Override
  public final boolean overlapsItself() {
    return false;
  }

  @Override
  final Layout properSlice(long start, long bytes) {
    Sink whole = this;
    return new Sink(bytes) {
      @Override
      protected void take(long position, long length, MemorySegment from, long offset) {
        whole.take(start + position, length, from, offset);
      }
    };
  }

  @Override
  final void copy(long position, long length, MemorySegment flat, long offset, boolean packing) {
    if (packing) {
      throw new UnsupportedOperationException("a sink cannot be read");
    }
    take(position, length, flat, offset);
  }

  @Override
  final void locate(long position, long limit, Cursor cursor) {
    throw new UnsupportedOperationException("a sink has no memory");
  }

  /** A sink has no memory, so it overlaps nothing. */
  @Override
  final void addTo(Footprint footprint, long position, long length) {}
}
