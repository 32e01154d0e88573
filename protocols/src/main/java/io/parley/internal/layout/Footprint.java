package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory that a layout covers, sorted by owner, to tell exactly whether bytes are shared. */
final class Footprint {
  /** The owner of all native memory. */
  private static final Object NATIVE = new Object();

  private final int side;

  /** Its keys are owners, or else the read-only segments that hide them. */
  private final IdentityHashMap<Object, List<Sweep.Run>> runs = new IdentityHashMap<>(4);

  private Footprint(Layout layout, int side) {
    this.side = side;
    layout.addTo(this, 0, layout.bytes());
  }

  /**
   * What a segment's addresses are relative to: its array, or native memory as a whole. Null for a
   * read-only segment of an array, which does not tell.
   */
  static @Nullable Object ownerOf(MemorySegment memory) {
    return memory.isNative() ? NATIVE : memory.heapBase().orElse(null);
  }

  /** For a layout that is not read-only. */
  static boolean overlapsItself(Layout layout) {
    if (layout.owner != null && layout.bytes() > layout.high - layout.low) {
      return true;
    }
    for (List<Sweep.Run> owned : new Footprint(layout, 0).runs.values()) {
      if (Sweep.findsOverlap(owned, false)) {
        return true;
      }
    }
    return false;
  }

  /** At least one of the two must not be read-only. */
  static boolean overlap(Layout one, Layout other) {
    var written = new Footprint(one.isReadOnly() ? other : one, 0);
    var read = new Footprint(one.isReadOnly() ? one : other, 1);
    for (var entry : read.runs.entrySet()) {
      List<Sweep.Run> shared = written.runsIn(entry.getKey());
      if (shared != null) {
        shared.addAll(entry.getValue());
      }
    }
    for (List<Sweep.Run> owned : written.runs.values()) {
      if (owned.getLast().side() == read.side && Sweep.findsOverlap(owned, true)) {
        return true;
      }
    }
    return false;
  }

  /** Adds so many blocks of a segment, from a position on. */
  void add(Contiguous segment, long position, long bytes, long stride, long count) {
    runs.computeIfAbsent(
            segment.owner != null ? segment.owner : segment.memory, _ -> new ArrayList<>(2))
        .add(new Sweep.Run(segment.low + position, bytes, stride, count, side));
  }

  private @Nullable List<Sweep.Run> runsIn(Object owner) {
    if (!(owner instanceof MemorySegment hiding)) {
      return runs.get(owner);
    }
    for (var entry : runs.entrySet()) {
      if (Layout.segmentOf(entry.getKey()).asOverlappingSlice(hiding).isPresent()) {
        return entry.getValue();
      }
    }
    return null;
  }
}
