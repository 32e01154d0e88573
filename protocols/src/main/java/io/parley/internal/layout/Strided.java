package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** Equal blocks at equal distances in another layout. A slice may begin or end inside a block. */
final class Strided extends Layout {
  /** Deeper nests are spelled out block by block, which bounds the stack and time of a copy. */
  private static final int MAX_NESTING = 16;

  private final Layout base;
  private final long first;
  private final long blockBytes;
  private final long strideBytes;
  private final long skipped;

  /** Null until it is known. Threads that race here find the same answer. */
  private @Nullable Boolean overlapping;

  private Strided(
      Layout base, long first, long blockBytes, long strideBytes, long skipped, long bytes) {
    super(
        bytes,
        base.owner,
        base instanceof Contiguous
            ? base.low + first + skipped / blockBytes * strideBytes
            : base.low,
        base instanceof Contiguous
            ? base.low + first + (skipped + bytes - 1) / blockBytes * strideBytes + blockBytes
            : base.high);
    this.base = base;
    this.first = first;
    this.blockBytes = blockBytes;
    this.strideBytes = strideBytes;
    this.skipped = skipped;
  }

  static Layout of(Layout base, long first, long blocks, long blockBytes, long strideBytes) {
    if (base.nesting() < MAX_NESTING) {
      return new Strided(base, first, blockBytes, strideBytes, 0, blocks * blockBytes);
    }
    var parts = new ArrayList<Layout>();
    for (long i = 0; i < blocks; i++) {
      parts.add(base.slice(first + i * strideBytes, blockBytes));
    }
    return concat(parts);
  }

  @Override
  public long segments() {
    return Math.max(
        Math.ceilDiv(bytes(), blockBytes), bytes() / Math.max(1, base.bytes() / base.segments()));
  }

  @Override
  public boolean isReadOnly() {
    return base.isReadOnly();
  }

  @Override
  public boolean overlapsItself() {
    Boolean known = overlapping;
    if (known == null) {
      known = (strideBytes < blockBytes || base.overlapsItself()) && Footprint.overlapsItself(this);
      overlapping = known;
    }
    return known;
  }

  @Override
  int nesting() {
    return base.nesting() + 1;
  }

  @Override
  Layout properSlice(long position, long length) {
    long within = (skipped + position) % blockBytes;
    return within + length <= blockBytes
        ? base.slice(blockStart(position) + within, length)
        : new Strided(base, first, blockBytes, strideBytes, skipped + position, length);
  }

  @Override
  void copy(long position, long length, MemorySegment flat, long offset, boolean packing) {
    long block = blockStart(position);
    long within = (skipped + position) % blockBytes;
    for (long end = offset + length; offset < end; within = 0) {
      int blocks = within == 0 ? (int) Math.min((end - offset) / blockBytes, Integer.MAX_VALUE) : 0;
      if (blocks > 1 && base instanceof Contiguous whole) {
        MemorySegment own = whole.memory;
        long at = whole.start + block;
        if (packing) {
          Copy.between(own, flat)
              .blocks(own, at, strideBytes, flat, offset, blockBytes, blockBytes, blocks);
        } else {
          Copy.between(flat, own)
              .blocks(flat, offset, blockBytes, own, at, strideBytes, blockBytes, blocks);
        }
        offset += blocks * blockBytes;
        block += blocks * strideBytes;
      } else {
        long piece = Math.min(blockBytes - within, end - offset);
        base.copy(block + within, piece, flat, offset, packing);
        offset += piece;
        block += strideBytes;
      }
    }
  }

  @Override
  void locate(long position, long limit, Cursor cursor) {
    long within = (skipped + position) % blockBytes;
    base.locate(blockStart(position) + within, Math.min(limit, blockBytes - within), cursor);
  }

  @Override
  void addTo(Footprint footprint, long position, long length) {
    for (long end = position + length; position < end; ) {
      long within = (skipped + position) % blockBytes;
      long blocks = within == 0 ? (end - position) / blockBytes : 0;
      if (blocks > 1 && base instanceof Contiguous whole) {
        footprint.add(whole, blockStart(position), blockBytes, strideBytes, blocks);
        position += blocks * blockBytes;
      } else {
        long piece = Math.min(blockBytes - within, end - position);
        base.addTo(footprint, blockStart(position) + within, piece);
        position += piece;
      }
    }
  }

  private long blockStart(long position) {
    return first + (skipped + position) / blockBytes * strideBytes;
  }
}
