package io.parley.internal.schedule;

import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Workbench;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** An endpoint's working memory for collectives. A few blocks are kept from call to call. */
public final class Scratch {
  private static final int MAX_KEPT = 4;

  private final Workbench workbench;
  private final List<Layout> kept = new ArrayList<>();

  public Scratch(Workbench workbench) {
    this.workbench = workbench;
  }

  /** New memory of so many bytes. */
  public static Layout allocate(long bytes) {
    var words = new double[Math.toIntExact(Math.ceilDiv(bytes, Double.BYTES))];
    return Layout.of(MemorySegment.ofArray(words)).slice(0, bytes);
  }

  public Workbench workbench() {
    return workbench;
  }

  /** A block of at least so many bytes. */
  Layout borrow(long bytes) {
    for (int i = kept.size() - 1; i >= 0; i--) {
      if (kept.get(i).bytes() >= bytes) {
        return kept.remove(i);
      }
    }
    return allocate(Long.highestOneBit(2 * Math.max(bytes, 1024) - 1));
  }

  void giveBack(Layout block, long largestKept) {
    if (block.bytes() <= largestKept) {
      kept.add(block);
    }
    if (kept.size() > MAX_KEPT) {
      kept.remove(Collections.min(kept, Comparator.comparingLong(Layout::bytes)));
    }
  }
}
