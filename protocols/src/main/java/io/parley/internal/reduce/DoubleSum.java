package io.parley.internal.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;

import io.parley.internal.layout.Copy;
import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;

/**
 * The commonest reduction, in one pass. Memory that is not in the cache is then read and written at
 * the same time, where a {@link Workbench} waits for each operand and the result in turn. The loops
 * look alike for the reason that {@link Copy} gives.
 */
final class DoubleSum {
  /** For less, finding the segments costs more than the passes. */
  private static final int LEAST_BYTES = 1024;

  private DoubleSum() {}

  static boolean suits(Reduction reduction, long bytes) {
    return bytes >= LEAST_BYTES
        && reduction instanceof Reduction.BuiltIn(Operator operator, ElementType type)
        && operator == Operator.SUM
        && type == ElementType.DOUBLE;
  }

  /** Returns false, having done nothing, unless the range is single segments of the usual kinds. */
  static boolean add(MemorySegment arrivals, Layout own, Layout results, long position) {
    var terms = new Cursor(own, position);
    var sums = new Cursor(results, position);
    long bytes = arrivals.byteSize();
    if (!Copy.NATIVE.isInstance(arrivals) || terms.length() < bytes || sums.length() < bytes) {
      return false;
    } else if (Copy.NATIVE.isInstance(terms.memory()) && Copy.NATIVE.isInstance(sums.memory())) {
      addNative(arrivals, terms.segment(), sums.segment());
    } else if (Copy.DOUBLES.isInstance(terms.memory()) && Copy.DOUBLES.isInstance(sums.memory())) {
      addArrays(arrivals, terms.segment(), sums.segment());
    } else {
      return false;
    }
    return true;
  }

  private static void addNative(MemorySegment arrivals, MemorySegment own, MemorySegment results) {
    MemorySegment a = Copy.NATIVE.cast(arrivals);
    MemorySegment b = Copy.NATIVE.cast(own);
    MemorySegment sums = Copy.NATIVE.cast(results);
    for (int i = 0, count = (int) (a.byteSize() / Double.BYTES); i < count; i++) {
      sums.setAtIndex(
          JAVA_DOUBLE_UNALIGNED,
          i,
          a.getAtIndex(JAVA_DOUBLE_UNALIGNED, i) + b.getAtIndex(JAVA_DOUBLE_UNALIGNED, i));
    }
  }

  private static void addArrays(MemorySegment arrivals, MemorySegment own, MemorySegment results) {
    MemorySegment a = Copy.NATIVE.cast(arrivals);
    MemorySegment b = Copy.DOUBLES.cast(own);
    MemorySegment sums = Copy.DOUBLES.cast(results);
    for (int i = 0, count = (int) (a.byteSize() / Double.BYTES); i < count; i++) {
      sums.setAtIndex(
          JAVA_DOUBLE_UNALIGNED,
          i,
          a.getAtIndex(JAVA_DOUBLE_UNALIGNED, i) + b.getAtIndex(JAVA_DOUBLE_UNALIGNED, i));
    }
  }
}
