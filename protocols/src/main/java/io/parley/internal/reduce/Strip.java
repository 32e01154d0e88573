package io.parley.internal.reduce;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;

/** A primitive array, and the same as a segment. */
public record Strip(Object array, MemorySegment memory) {
  static Strip of(ElementType type, int values) {
    Object array = Array.newInstance(type.carrier, values);
    return new Strip(array, Layout.segmentOf(array));
  }
}
