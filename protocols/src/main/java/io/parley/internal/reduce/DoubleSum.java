package io.parley.internal.reduce;

import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The commonest reduction, in one pass. Memory that is not in the cache is then read and written at
 * the same time, where a {@link Workbench} waits for each operand and the result in turn. The loops
 * use buffers, since a segment's accessors are five times slower until the JIT has finished.
 */
final class DoubleSum {
  /** For less, finding the segments costs more than the passes. */
  private static final int LEAST_BYTES = 1024;

  /** A call that is still interpreted should end soon, so that the next can run compiled. */
  private static final int MOST_BYTES = 128 * 1024;

  private DoubleSum() {}

  static boolean suits(Reduction reduction, long bytes) {
    return bytes >= LEAST_BYTES
        && reduction instanceof Reduction.BuiltIn(Operator operator, ElementType type)
        && operator == Operator.SUM
        && type == ElementType.DOUBLE;
  }

  /**
   * Adds as far as the segments at this position reach, and returns how many bytes that was: none
   * if they are short, or of unusual kinds.
   */
  static long addSome(MemorySegment arrivals, Layout own, Layout results, long position) {
    var terms = new Cursor(own, position);
    var sums = new Cursor(results, position);
    long reach = Math.min(arrivals.byteSize(), Math.min(terms.length(), sums.length()));
    long bytes = Math.min(reach, MOST_BYTES) & -Double.BYTES;
    if (!arrivals.isNative() || bytes < LEAST_BYTES) {
      return 0;
    } else if (terms.memory().isNative() && sums.memory().isNative()) {
      addNative(view(arrivals, 0, bytes), view(terms, bytes), view(sums, bytes));
    } else if (arrayOf(terms) instanceof double[] from && arrayOf(sums) instanceof double[] to) {
      addArrays(view(arrivals, 0, bytes), from, indexOf(terms), to, indexOf(sums));
    } else {
      return 0;
    }
    return bytes;
  }

  private static void addNative(DoubleBuffer arrivals, DoubleBuffer own, DoubleBuffer sums) {
    for (int i = 0, count = arrivals.limit(); i < count; i++) {
      sums.put(i, arrivals.get(i) + own.get(i));
    }
  }

  private static void addArrays(
      DoubleBuffer arrivals, double[] own, int ownStart, double[] sums, int sumsStart) {
    if (ownStart == sumsStart) {
      addAtSameIndex(arrivals, own, sums, sumsStart);
      return;
    }
    for (int i = 0, count = arrivals.limit(); i < count; i++) {
      sums[sumsStart + i] = arrivals.get(i) + own[ownStart + i];
    }
  }

  /** With two starts, the JIT can run out of registers, and the loop then takes twice as long. */
  private static void addAtSameIndex(
      DoubleBuffer arrivals, double[] own, double[] sums, int start) {
    for (int i = 0, count = arrivals.limit(); i < count; i++) {
      sums[start + i] = arrivals.get(i) + own[start + i];
    }
  }

  private static DoubleBuffer view(Cursor at, long bytes) {
    return view(at.memory(), at.offset(), bytes);
  }

  private static DoubleBuffer view(MemorySegment memory, long offset, long bytes) {
    return memory
        .asSlice(offset, bytes)
        .asByteBuffer()
        .order(ByteOrder.nativeOrder())
        .asDoubleBuffer();
  }

  /** Null if the memory is native or read-only, or the cursor is inside an element. */
  private static @Nullable Object arrayOf(Cursor at) {
    return byteIndexOf(at) % Double.BYTES == 0 ? at.memory().heapBase().orElse(null) : null;
  }

  private static int indexOf(Cursor at) {
    return (int) (byteIndexOf(at) / Double.BYTES);
  }

  private static long byteIndexOf(Cursor at) {
    return at.memory().address() + at.offset();
  }
}
