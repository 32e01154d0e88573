package mpi;

import io.parley.Buffer;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * The view of the last blocking send, or receive. Loops repeat their arguments, and checking them
 * and building a view takes a good part of a small message's time. Threads that race here only
 * build it again.
 */
final class LastView {
  /** A larger array is not kept from the collector. */
  private static final int MAX_ELEMENTS = 4096;

  private record Entry(Region region, Buffer view) {}

  private @Nullable Entry last;

  @Nullable Buffer find(@Nullable Object array, int offset, int count, Datatype type) {
    Entry entry = last;
    if (entry == null) {
      return null;
    }
    Region region = entry.region;
    return region.array() == array
            && region.offset() == offset
            && region.count() == count
            && region.type() == type
        ? entry.view
        : null;
  }

  /** Keeps the buffer, unless it may be a copy. */
  void offer(Region region, Buffer view) {
    if (region.elements() > 0
        && region.type().dense
        && region.type().element != Element.BOOLEAN
        && Array.getLength(region.array()) <= MAX_ELEMENTS) {
      last = new Entry(region, view);
    }
  }
}
