package io.parley.internal.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.parley.internal.layout.ElementType;
import java.lang.foreign.MemorySegment;

/**
 * Minimum and maximum over pairs of a value and its location. The value is what {@link Math#min} or
 * {@link Math#max} would give, so NaN wins; of equal values the lower location does.
 */
final class Extremes {
  private Extremes() {}

  static void apply(
      boolean maximum, ElementType type, MemorySegment left, MemorySegment right, int values) {
    for (long at = 0; at < values; at += 2) {
      int order = compare(type, left, right, at);
      boolean anyNaN = isNaN(type, left, at) || isNaN(type, right, at);
      // Comparing puts NaN above everything.
      boolean leftWins =
          order == 0 ? compare(type, left, right, at + 1) < 0 : (order > 0) == (maximum || anyNaN);
      if (leftWins) {
        MemorySegment.copy(left, at * type.bytes(), right, at * type.bytes(), 2L * type.bytes());
      }
    }
  }

  private static int compare(ElementType type, MemorySegment a, MemorySegment b, long at) {
    return switch (type) {
      case BYTE -> Byte.compare(a.getAtIndex(JAVA_BYTE, at), b.getAtIndex(JAVA_BYTE, at));
      case SHORT -> Short.compare(a.getAtIndex(JAVA_SHORT, at), b.getAtIndex(JAVA_SHORT, at));
      case CHAR -> Character.compare(a.getAtIndex(JAVA_CHAR, at), b.getAtIndex(JAVA_CHAR, at));
      case INT -> Integer.compare(a.getAtIndex(JAVA_INT, at), b.getAtIndex(JAVA_INT, at));
      case LONG -> Long.compare(a.getAtIndex(JAVA_LONG, at), b.getAtIndex(JAVA_LONG, at));
      case FLOAT -> Float.compare(a.getAtIndex(JAVA_FLOAT, at), b.getAtIndex(JAVA_FLOAT, at));
      case DOUBLE -> Double.compare(a.getAtIndex(JAVA_DOUBLE, at), b.getAtIndex(JAVA_DOUBLE, at));
    };
  }

  private static boolean isNaN(ElementType type, MemorySegment values, long at) {
    return (type == ElementType.DOUBLE && Double.isNaN(values.getAtIndex(JAVA_DOUBLE, at)))
        || (type == ElementType.FLOAT && Float.isNaN(values.getAtIndex(JAVA_FLOAT, at)));
  }
}
