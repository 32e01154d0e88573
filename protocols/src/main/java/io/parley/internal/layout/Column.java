package io.parley.internal.layout;

import static io.parley.internal.layout.Copy.DOUBLES;
import static io.parley.internal.layout.Copy.FLOATS;
import static io.parley.internal.layout.Copy.INTS;
import static io.parley.internal.layout.Copy.LONGS;
import static io.parley.internal.layout.Copy.NATIVE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * So many equal blocks, a stride apart at both ends of a copy. A block that is one element, as in a
 * column of a matrix, is moved by a load and a store, which is four times as fast as a call. The
 * loops look alike for the reason that {@link Copy} gives.
 *
 * @param bytes of each block
 */
record Column(long in, long inStride, long out, long outStride, long bytes, int count) {
  private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED;
  private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED;

  void copy(MemorySegment from, MemorySegment to) {
    if (bytes == Long.BYTES) {
      longs(from, to);
    } else if (bytes == Integer.BYTES) {
      ints(from, to);
    } else {
      anyKind(from, to);
    }
  }

  private void longs(MemorySegment from, MemorySegment to) {
    if (NATIVE.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(LONG, target(i), NATIVE.cast(from).get(LONG, source(i)));
      }
    } else if (DOUBLES.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(LONG, target(i), DOUBLES.cast(from).get(LONG, source(i)));
      }
    } else if (NATIVE.isInstance(from) && DOUBLES.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        DOUBLES.cast(to).set(LONG, target(i), NATIVE.cast(from).get(LONG, source(i)));
      }
    } else if (LONGS.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(LONG, target(i), LONGS.cast(from).get(LONG, source(i)));
      }
    } else if (NATIVE.isInstance(from) && LONGS.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        LONGS.cast(to).set(LONG, target(i), NATIVE.cast(from).get(LONG, source(i)));
      }
    } else {
      anyKind(from, to);
    }
  }

  private void ints(MemorySegment from, MemorySegment to) {
    if (NATIVE.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(INT, target(i), NATIVE.cast(from).get(INT, source(i)));
      }
    } else if (FLOATS.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(INT, target(i), FLOATS.cast(from).get(INT, source(i)));
      }
    } else if (NATIVE.isInstance(from) && FLOATS.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        FLOATS.cast(to).set(INT, target(i), NATIVE.cast(from).get(INT, source(i)));
      }
    } else if (INTS.isInstance(from) && NATIVE.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        NATIVE.cast(to).set(INT, target(i), INTS.cast(from).get(INT, source(i)));
      }
    } else if (NATIVE.isInstance(from) && INTS.isInstance(to)) {
      for (int i = 0; i < count; i++) {
        INTS.cast(to).set(INT, target(i), NATIVE.cast(from).get(INT, source(i)));
      }
    } else {
      anyKind(from, to);
    }
  }

  private void anyKind(MemorySegment from, MemorySegment to) {
    Copy.blocks(from, in, inStride, to, out, outStride, bytes, count * bytes);
  }

  private long source(int block) {
    return in + block * inStride;
  }

  private long target(int block) {
    return out + block * outStride;
  }
}
