package io.parley.internal.layout;

import static io.parley.internal.layout.Copy.BYTES;
import static io.parley.internal.layout.Copy.CHARS;
import static io.parley.internal.layout.Copy.DOUBLES;
import static io.parley.internal.layout.Copy.FLOATS;
import static io.parley.internal.layout.Copy.INTS;
import static io.parley.internal.layout.Copy.LONGS;
import static io.parley.internal.layout.Copy.NATIVE;
import static io.parley.internal.layout.Copy.SHORTS;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Copies eight bytes, the commonest short message, without the calls and checks of a bulk copy. The
 * branches look alike for the reason that {@link Copy} gives.
 */
final class Word {
  private static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED;

  private Word() {}

  static void copy(MemorySegment from, long in, MemorySegment to, long out) {
    write(to, out, read(from, in));
  }

  private static long read(MemorySegment from, long in) {
    if (NATIVE.isInstance(from)) {
      return NATIVE.cast(from).get(WORD, in);
    } else if (DOUBLES.isInstance(from)) {
      return DOUBLES.cast(from).get(WORD, in);
    } else if (BYTES.isInstance(from)) {
      return BYTES.cast(from).get(WORD, in);
    } else if (LONGS.isInstance(from)) {
      return LONGS.cast(from).get(WORD, in);
    } else if (INTS.isInstance(from)) {
      return INTS.cast(from).get(WORD, in);
    } else if (FLOATS.isInstance(from)) {
      return FLOATS.cast(from).get(WORD, in);
    } else if (SHORTS.isInstance(from)) {
      return SHORTS.cast(from).get(WORD, in);
    } else {
      return CHARS.cast(from).get(WORD, in);
    }
  }

  private static void write(MemorySegment to, long out, long word) {
    if (NATIVE.isInstance(to)) {
      NATIVE.cast(to).set(WORD, out, word);
    } else if (DOUBLES.isInstance(to)) {
      DOUBLES.cast(to).set(WORD, out, word);
    } else if (BYTES.isInstance(to)) {
      BYTES.cast(to).set(WORD, out, word);
    } else if (LONGS.isInstance(to)) {
      LONGS.cast(to).set(WORD, out, word);
    } else if (INTS.isInstance(to)) {
      INTS.cast(to).set(WORD, out, word);
    } else if (FLOATS.isInstance(to)) {
      FLOATS.cast(to).set(WORD, out, word);
    } else if (SHORTS.isInstance(to)) {
      SHORTS.cast(to).set(WORD, out, word);
    } else {
      CHARS.cast(to).set(WORD, out, word);
    }
  }
}
