package io.parley.internal.bulk;

import static java.util.Objects.requireNonNullElse;

import io.parley.internal.cluster.Refusal;
import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.Layout;
import java.util.IdentityHashMap;

/**
 * Bounds how much of the heap open offers keep from the collector. An array counts whole, and once
 * however often it is offered. Native memory lasts as its arena says, offered or not. Thread-safe.
 */
final class HeldHeap {
  private final long limit;
  private final IdentityHashMap<Object, Integer> holders = new IdentityHashMap<>();
  private long bytes;

  HeldHeap(long limit) {
    this.limit = limit;
  }

  synchronized void add(Layout data) {
    long more = holders.containsKey(keyOf(data)) ? 0 : sizeOf(data);
    if (more > limit - bytes) {
      throw new Refusal(
          ("open offers hold %s bytes of the heap, and %s more would pass parley.max-offered, which"
                  + " is %s; close offers, use offerOnce, or raise that setting")
              .formatted(bytes, more, limit));
    }
    bytes += more;
    holders.merge(keyOf(data), 1, Integer::sum);
  }

  synchronized void remove(Layout data) {
    if (holders.computeIfPresent(keyOf(data), (_, count) -> count == 1 ? null : count - 1)
        == null) {
      bytes -= sizeOf(data);
    }
  }

  private static Object keyOf(Layout data) {
    return requireNonNullElse(data.array(), data);
  }

  private static long sizeOf(Layout data) {
    Object array = data.array();
    if (array != null) {
      return Layout.segmentOf(array).byteSize();
    }
    return new Cursor(data, 0).memory().isNative() ? 0 : data.bytes();
  }
}
