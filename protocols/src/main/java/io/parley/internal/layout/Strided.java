package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;

/** Equal blocks at equal distances in another layout. A slice may begin or end inside a block. */
final class Strided extends Layout {
  private final Layout base;
  private final long first;
  private final long blockBytes;
  private final long strideBytes;
  private final long skipped;

  Strided(Layout base, long first, long blockBytes, long strideBytes, long skipped, long bytes) {
    super(bytes);
    this.base = base;
    this.first = first;
    this.blockBytes = blockBytes;
    this.strideBytes = strideBytes;
    this.skipped = skipped;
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
    return strideBytes < blockBytes || base.overlapsItself();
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
        if (packing) {
          new BlockCopy(whole.start + block, strideBytes, offset, blockBytes, blockBytes, blocks)
              .run(whole.memory, flat);
        } else {
          new BlockCopy(offset, blockBytes, whole.start + block, strideBytes, blockBytes, blocks)
              .run(flat, whole.memory);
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

  private long blockStart(long position) {
    return first + (skipped + position) / blockBytes * strideBytes;
  }
}
