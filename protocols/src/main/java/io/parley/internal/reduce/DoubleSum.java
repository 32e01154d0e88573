package io.parley.internal.reduce;

import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The commonest reduction, with both operands read where they lie. Memory that is not in the cache
 * is then fetched at the same time, where a {@link Workbench} waits for each operand in turn.
 *
 * <p>The loops use buffers, since a segment's accessors of doubles are five times slower until the
 * JIT has finished, and JDK 25 does not vectorise them. It vectorises a buffer's only if a constant
 * bounds the index, which is why the loops clamp values that are in range already.
 */
final class DoubleSum {
  /** For less, finding the segments costs more than the passes. */
  private static final int LEAST_BYTES = 1024;

  /** A call that is still interpreted should end soon, so that the next can run compiled. */
  private static final int MOST_BYTES = 128 * 1024;

  private static final int MOST_VALUES = MOST_BYTES / Double.BYTES;
  private static final int STRIP_VALUES = 512;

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
  static long addSome(
      Workbench workbench, MemorySegment arrivals, Layout own, Layout results, long position) {
    var terms = new Cursor(own, position);
    var sums = new Cursor(results, position);
    long reach = Math.min(arrivals.byteSize(), Math.min(terms.length(), sums.length()));
    // What is left for the next call should suit it too.
    long bytes =
        (reach <= MOST_BYTES ? reach : Math.min(reach - LEAST_BYTES, MOST_BYTES)) & -Double.BYTES;
    if (!arrivals.isNative() || bytes < LEAST_BYTES) {
      return 0;
    } else if (terms.memory().isNative() && sums.memory().isNative()) {
      var strip = (double[]) workbench.right(ElementType.DOUBLE).array();
      addNative(view(arrivals, 0, bytes), view(terms, bytes), view(sums, bytes), strip);
    } else if (arrayOf(terms) instanceof double[] from
        && arrayOf(sums) instanceof double[] to
        && indexOf(terms) == indexOf(sums)) {
      // At different indices the JIT would have to assume an overlap, and strips are then faster.
      boolean anyNaN = addArrays(view(arrivals, 0, bytes), from, to, indexOf(sums));
      NaNs.unify(to, indexOf(sums), anyNaN ? (int) bytes / Double.BYTES : 0);
    } else {
      return 0;
    }
    return bytes;
  }

  /** Through an array, since the JIT must assume that a native store changes the next operands. */
  private static void addNative(
      DoubleBuffer arrivals, DoubleBuffer own, DoubleBuffer sums, double[] strip) {
    for (int start = 0; start < arrivals.limit(); start += STRIP_VALUES) {
      int count = Math.min(arrivals.limit() - start, STRIP_VALUES);
      if (addToStrip(arrivals, own, start, count, strip)) {
        NaNs.unify(strip, 0, count);
      }
      sums.put(start, strip, 0, count);
    }
  }

  /** Returns whether any sum is NaN. */
  private static boolean addToStrip(
      DoubleBuffer arrivals, DoubleBuffer own, int start, int count, double[] strip) {
    int first = Math.min(Math.max(start, 0), MOST_VALUES);
    double most = 0;
    for (int i = 0, end = Math.min(count, STRIP_VALUES); i < end; i++) {
      strip[i] = arrivals.get(first + i) + own.get(first + i);
      most = Math.max(most, strip[i]);
    }
    return Double.isNaN(most);
  }

  /** Returns whether any sum is NaN. */
  private static boolean addArrays(DoubleBuffer arrivals, double[] own, double[] sums, int start) {
    double most = 0;
    for (int i = 0, count = Math.min(arrivals.limit(), MOST_VALUES); i < count; i++) {
      sums[start + i] = arrivals.get(i) + own[start + i];
      most = Math.max(most, sums[start + i]);
    }
    return Double.isNaN(most);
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
