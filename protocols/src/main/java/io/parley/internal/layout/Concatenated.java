package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Several layouts, none empty, one after the other. */
final class Concatenated extends Layout {
  private final Layout[] parts;
  private final long[] starts;
  private final long segments;
  private final boolean readOnly;
  private final boolean overlapping;

  private Concatenated(Layout[] parts, long[] starts, boolean overlapping) {
    super(starts[parts.length]);
    this.parts = parts;
    this.starts = starts;
    long count = 0;
    boolean anyReadOnly = false;
    for (Layout part : parts) {
      count += part.segments();
      anyReadOnly |= part.isReadOnly();
      overlapping |= part.overlapsItself();
    }
    this.segments = count;
    this.readOnly = anyReadOnly;
    this.overlapping = overlapping;
  }

  static Layout of(List<Layout> all, boolean overlapping) {
    Layout[] parts = all.stream().filter(part -> part.bytes() > 0).toArray(Layout[]::new);
    if (parts.length <= 1) {
      return parts.length == 0 ? EMPTY : parts[0];
    }
    var starts = new long[parts.length + 1];
    for (int i = 0; i < parts.length; i++) {
      starts[i + 1] = Math.addExact(starts[i], parts[i].bytes());
    }
    return new Concatenated(parts, starts, overlapping);
  }

  @Override
  public long segments() {
    return segments;
  }

  @Override
  public boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public boolean overlapsItself() {
    return overlapping;
  }

  @Override
  Layout properSlice(long position, long length) {
    var pieces = new ArrayList<Layout>();
    for (int i = partAt(position); length > 0; i++) {
      long piece = Math.min(length, starts[i + 1] - position);
      pieces.add(parts[i].slice(position - starts[i], piece));
      position += piece;
      length -= piece;
    }
    return of(pieces, overlapping);
  }

  @Override
  void copy(long position, long length, MemorySegment flat, long offset, boolean packing) {
    for (int i = partAt(position); length > 0; i++) {
      long piece = Math.min(length, starts[i + 1] - position);
      parts[i].copy(position - starts[i], piece, flat, offset, packing);
      position += piece;
      offset += piece;
      length -= piece;
    }
  }

  @Override
  void locate(long position, long limit, Cursor cursor) {
    int i = partAt(position);
    parts[i].locate(position - starts[i], Math.min(limit, starts[i + 1] - position), cursor);
  }

  private int partAt(long position) {
    int found = Arrays.binarySearch(starts, position);
    return found >= 0 ? found : -found - 2;
  }
}
