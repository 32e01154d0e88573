package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Copies a single long or double, the commonest short message, without the calls and checks of a
 * bulk copy. The branches look alike for the reason that {@link Copy} gives.
 */
final class Word {
  private Word() {}

  static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset) {
    long word = read(from, fromOffset);
    if (Copy.NATIVE.isInstance(to)) {
      Copy.NATIVE.cast(to).set(JAVA_LONG_UNALIGNED, toOffset, word);
    } else if (Copy.DOUBLES.isInstance(to)) {
      Copy.DOUBLES.cast(to).set(JAVA_LONG_UNALIGNED, toOffset, word);
    } else {
      to.set(JAVA_LONG_UNALIGNED, toOffset, word);
    }
  }

  private static long read(MemorySegment from, long offset) {
    if (Copy.NATIVE.isInstance(from)) {
      return Copy.NATIVE.cast(from).get(JAVA_LONG_UNALIGNED, offset);
    }
    return Copy.DOUBLES.isInstance(from)
        ? Copy.DOUBLES.cast(from).get(JAVA_LONG_UNALIGNED, offset)
        : from.get(JAVA_LONG_UNALIGNED, offset);
  }
}
