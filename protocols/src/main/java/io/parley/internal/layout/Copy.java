package io.parley.internal.layout;

import static java.lang.foreign.MemorySegment.copy;
import static java.lang.foreign.MemorySegment.ofArray;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * The one way in which Parley copies memory. Source and target must not overlap.
 *
 * <p>The JDK has a class of segment for each kind of memory, and one type profile for all callers.
 * In a program with several kinds, an access therefore makes virtual calls that cost several times
 * as much as a short copy. Worse, the optimising compiler of JDK 25 can drop stores from a loop
 * that writes to a segment of varying class. {@link MemorySegment#copyFrom} and the {@code copy}
 * without value layouts are such a loop, so the build forbids them.
 *
 * <p>A cast to a constant class cures both, which is why each access here, in {@link Word} and in
 * {@link Column} is written once for each kind. A shared helper would be compiled once for all
 * kinds, and bring both faults back.
 */
public final class Copy {
  static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
  static final Class<? extends MemorySegment> DOUBLES = ofArray(new double[0]).getClass();
  static final Class<? extends MemorySegment> BYTES = ofArray(new byte[0]).getClass();
  static final Class<? extends MemorySegment> LONGS = ofArray(new long[0]).getClass();
  static final Class<? extends MemorySegment> INTS = ofArray(new int[0]).getClass();
  static final Class<? extends MemorySegment> FLOATS = ofArray(new float[0]).getClass();
  static final Class<? extends MemorySegment> SHORTS = ofArray(new short[0]).getClass();
  static final Class<? extends MemorySegment> CHARS = ofArray(new char[0]).getClass();

  private static final ValueLayout.OfByte BYTE = ValueLayout.JAVA_BYTE;

  /**
   * Less than this moves faster word by word than through the JVM's vector routine, whose masked
   * accesses can add a fifth to a small message's latency.
   */
  private static final int VECTOR_BYTES = 64;

  private Copy() {}

  /** Copies so many bytes, from offset {@code in} to offset {@code out}. */
  public static void bytes(MemorySegment from, long in, MemorySegment to, long out, long bytes) {
    if (bytes < VECTOR_BYTES && bytes % Long.BYTES == 0) {
      for (int at = 0; at < bytes; at += Long.BYTES) {
        Word.copy(from, in + at, to, out + at);
      }
    } else {
      blocks(from, in, 0, to, out, 0, bytes, bytes);
    }
  }

  /**
   * Copies a total of so many bytes, in whole blocks of so many bytes that start a stride apart.
   */
  static void blocks(
      MemorySegment from,
      long in,
      long inStride,
      MemorySegment to,
      long out,
      long outStride,
      long bytes,
      long total) {
    // Every branch ends in the JVM's own routine, which is right for any pair of kinds.
    for (; total > 0; total -= bytes, in += inStride, out += outStride) {
      if (NATIVE.isInstance(to)) {
        if (NATIVE.isInstance(from)) {
          copy(NATIVE.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (DOUBLES.isInstance(from)) {
          copy(DOUBLES.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (BYTES.isInstance(from)) {
          copy(BYTES.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (LONGS.isInstance(from)) {
          copy(LONGS.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (INTS.isInstance(from)) {
          copy(INTS.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (FLOATS.isInstance(from)) {
          copy(FLOATS.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else if (SHORTS.isInstance(from)) {
          copy(SHORTS.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        } else {
          copy(CHARS.cast(from), BYTE, in, NATIVE.cast(to), BYTE, out, bytes);
        }
      } else if (NATIVE.isInstance(from)) {
        if (DOUBLES.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, DOUBLES.cast(to), BYTE, out, bytes);
        } else if (BYTES.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, BYTES.cast(to), BYTE, out, bytes);
        } else if (LONGS.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, LONGS.cast(to), BYTE, out, bytes);
        } else if (INTS.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, INTS.cast(to), BYTE, out, bytes);
        } else if (FLOATS.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, FLOATS.cast(to), BYTE, out, bytes);
        } else if (SHORTS.isInstance(to)) {
          copy(NATIVE.cast(from), BYTE, in, SHORTS.cast(to), BYTE, out, bytes);
        } else {
          copy(NATIVE.cast(from), BYTE, in, CHARS.cast(to), BYTE, out, bytes);
        }
      } else if (from.getClass() == to.getClass()) {
        if (DOUBLES.isInstance(to)) {
          copy(DOUBLES.cast(from), BYTE, in, DOUBLES.cast(to), BYTE, out, bytes);
        } else if (BYTES.isInstance(to)) {
          copy(BYTES.cast(from), BYTE, in, BYTES.cast(to), BYTE, out, bytes);
        } else if (LONGS.isInstance(to)) {
          copy(LONGS.cast(from), BYTE, in, LONGS.cast(to), BYTE, out, bytes);
        } else if (INTS.isInstance(to)) {
          copy(INTS.cast(from), BYTE, in, INTS.cast(to), BYTE, out, bytes);
        } else if (FLOATS.isInstance(to)) {
          copy(FLOATS.cast(from), BYTE, in, FLOATS.cast(to), BYTE, out, bytes);
        } else if (SHORTS.isInstance(to)) {
          copy(SHORTS.cast(from), BYTE, in, SHORTS.cast(to), BYTE, out, bytes);
        } else {
          copy(CHARS.cast(from), BYTE, in, CHARS.cast(to), BYTE, out, bytes);
        }
      } else {
        copy(from, BYTE, in, to, BYTE, out, bytes);
      }
    }
  }
}
