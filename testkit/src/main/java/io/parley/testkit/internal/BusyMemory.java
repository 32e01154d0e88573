package io.parley.testkit.internal;

import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.Receive;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The memory that one rank's pending receives own. */
final class BusyMemory {
  private record Range(long end, Receive owner, MemorySegment.Scope scope) {}

  /** By array; native memory is under null. */
  private final IdentityHashMap<@Nullable Object, TreeMap<Long, Range>> ranges =
      new IdentityHashMap<>();

  /** A pending receive that shares bytes with the layout, if any. */
  @Nullable Receive ownerOf(Layout layout) {
    for (var run = new Cursor(layout, 0); run.hasRemaining(); run.advance(run.length())) {
      Map.Entry<Long, Range> before = rangesOf(run).lowerEntry(start(run) + run.length());
      // The addresses of a closed arena may belong to other memory by now.
      while (before != null && !before.getValue().scope.isAlive()) {
        rangesOf(run).remove(before.getKey());
        before = rangesOf(run).lowerEntry(before.getKey());
      }
      if (before != null && before.getValue().end > start(run)) {
        return before.getValue().owner;
      }
    }
    return null;
  }

  void add(Receive receive) {
    for (var run = new Cursor(receive.into(), 0); run.hasRemaining(); run.advance(run.length())) {
      rangesOf(run)
          .put(start(run), new Range(start(run) + run.length(), receive, run.memory().scope()));
    }
  }

  void remove(Receive receive) {
    for (var run = new Cursor(receive.into(), 0); run.hasRemaining(); run.advance(run.length())) {
      rangesOf(run)
          .computeIfPresent(start(run), (_, range) -> range.owner == receive ? null : range);
    }
  }

  private NavigableMap<Long, Range> rangesOf(Cursor run) {
    return ranges.computeIfAbsent(run.memory().heapBase().orElse(null), _ -> new TreeMap<>());
  }

  private static long start(Cursor run) {
    return run.memory().address() + run.offset();
  }
}
