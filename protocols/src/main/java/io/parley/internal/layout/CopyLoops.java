package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;

/** The loops of {@link Copy}, for the one pair of kinds that this copy of the class was given. */
final class CopyLoops extends Copy {
  static final Copy INSTANCE = new CopyLoops();

  private static final Class<? extends MemorySegment> FROM = kind(0);
  private static final Class<? extends MemorySegment> TO = kind(1);
  private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED;
  private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED;
  private static final ValueLayout.OfShort SHORT = ValueLayout.JAVA_SHORT_UNALIGNED;
  private static final ValueLayout.OfByte BYTE = ValueLayout.JAVA_BYTE;

  /**
   * Less than this moves faster word by word than through the JVM's vector routine, whose masked
   * accesses can add a fifth to a small message's latency.
   */
  private static final int VECTOR_BYTES = 64;

  private static final int QUAD_BYTES = 4 * Long.BYTES;

  /** For a longer block, the vector routine is worth its call. */
  private static final int MOST_QUAD_BYTES = 2 * QUAD_BYTES;

  @Override
  void run(MemorySegment from, long in, MemorySegment to, long out, long bytes) {
    if (bytes == Long.BYTES) {
      TO.cast(to).set(LONG, out, FROM.cast(from).get(LONG, in));
    } else if (bytes < VECTOR_BYTES && bytes % Long.BYTES == 0) {
      blocks(from, in, Long.BYTES, to, out, Long.BYTES, Long.BYTES, (int) bytes / Long.BYTES);
    } else {
      MemorySegment.copy(FROM.cast(from), BYTE, in, TO.cast(to), BYTE, out, bytes);
    }
  }

  /** A block of one element, as in a column of a matrix, is a load and a store. */
  @Override
  void blocks(
      MemorySegment from,
      long in,
      long inStride,
      MemorySegment to,
      long out,
      long outStride,
      long bytes,
      int count) {
    if (bytes % QUAD_BYTES == 0 && bytes <= MOST_QUAD_BYTES) {
      quads(from, in, inStride - bytes, to, out, outStride - bytes, bytes, count * bytes);
      return;
    }
    MemorySegment source = FROM.cast(from);
    MemorySegment target = TO.cast(to);
    for (int i = 0; i < count; i++, in += inStride, out += outStride) {
      if (bytes == Long.BYTES) {
        target.set(LONG, out, source.get(LONG, in));
      } else if (bytes == Integer.BYTES) {
        target.set(INT, out, source.get(INT, in));
      } else if (bytes == Short.BYTES) {
        target.set(SHORT, out, source.get(SHORT, in));
      } else if (bytes == 1) {
        target.set(BYTE, out, source.get(BYTE, in));
      } else {
        MemorySegment.copy(source, BYTE, in, target, BYTE, out, bytes);
      }
    }
  }

  /** Four words at a time, and over a gap after each block. More would not be inlined. */
  private static void quads(
      MemorySegment from,
      long in,
      long inGap,
      MemorySegment to,
      long out,
      long outGap,
      long blockBytes,
      long allBytes) {
    MemorySegment source = FROM.cast(from);
    MemorySegment target = TO.cast(to);
    for (long leftInBlock = blockBytes; allBytes > 0; allBytes -= QUAD_BYTES) {
      target.set(LONG, out, source.get(LONG, in));
      target.set(LONG, out + 8, source.get(LONG, in + 8));
      target.set(LONG, out + 16, source.get(LONG, in + 16));
      target.set(LONG, out + 24, source.get(LONG, in + 24));
      in += QUAD_BYTES;
      out += QUAD_BYTES;
      leftInBlock -= QUAD_BYTES;
      if (leftInBlock == 0) {
        leftInBlock = blockBytes;
        in += inGap;
        out += outGap;
      }
    }
  }

  private static Class<? extends MemorySegment> kind(int index) {
    try {
      Class<?> kind = MethodHandles.classDataAt(MethodHandles.lookup(), "_", Class.class, index);
      return kind.asSubclass(MemorySegment.class);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("a class cannot read its own data", impossible);
    }
  }
}
