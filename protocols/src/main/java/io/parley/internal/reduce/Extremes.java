package io.parley.internal.reduce;

/**
 * Minimum and maximum over pairs of a value and its location. The value is what {@link Math#min} or
 * {@link Math#max} would give, so NaN wins and -0.0 is less than 0.0; of equal values the lower
 * location wins.
 */
final class Extremes {
  private Extremes() {}

  /** Leaves the winning pairs in {@code right}. Both are arrays of one type. */
  static void apply(boolean maximum, Object left, Object right, int values) {
    for (int at = 0; at < values; at += 2) {
      int order = compare(left, right, at);
      boolean anyNaN = isNaN(left, at) || isNaN(right, at);
      // Comparing puts NaN above everything.
      boolean leftWins =
          order == 0 ? compare(left, right, at + 1) < 0 : (order > 0) == (maximum || anyNaN);
      if (leftWins) {
        System.arraycopy(left, at, right, at, 2);
      }
    }
  }

  private static int compare(Object left, Object right, int at) {
    return switch (left) {
      case byte[] bytes -> Byte.compare(bytes[at], ((byte[]) right)[at]);
      case short[] shorts -> Short.compare(shorts[at], ((short[]) right)[at]);
      case char[] chars -> Character.compare(chars[at], ((char[]) right)[at]);
      case int[] ints -> Integer.compare(ints[at], ((int[]) right)[at]);
      case long[] longs -> Long.compare(longs[at], ((long[]) right)[at]);
      case float[] floats -> Float.compare(floats[at], ((float[]) right)[at]);
      case double[] doubles -> Double.compare(doubles[at], ((double[]) right)[at]);
      default -> throw new IllegalArgumentException("not a primitive array: " + left);
    };
  }

  private static boolean isNaN(Object values, int at) {
    return (values instanceof double[] doubles && Double.isNaN(doubles[at]))
        || (values instanceof float[] floats && Float.isNaN(floats[at]));
  }
}
