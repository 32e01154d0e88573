package io.parley.internal.reduce;

/** The built-in operators as plain array loops, which is the form that the JIT vectorises. */
final class Kernels {
  private Kernels() {}

  /** Sets {@code right[i]} to {@code left[i] op right[i]}, for two arrays of one type. */
  static void apply(Operator operator, Object left, Object right, int count) {
    switch (left) {
      case byte[] bytes -> apply(operator, bytes, (byte[]) right, count);
      case short[] shorts -> apply(operator, shorts, (short[]) right, count);
      case char[] chars -> apply(operator, chars, (char[]) right, count);
      case int[] ints -> apply(operator, ints, (int[]) right, count);
      case long[] longs -> apply(operator, longs, (long[]) right, count);
      case float[] floats -> apply(operator, floats, (float[]) right, count);
      case double[] doubles -> apply(operator, doubles, (double[]) right, count);
      default -> throw new IllegalArgumentException("not a primitive array: " + left);
    }
  }

  private static void apply(Operator operator, byte[] a, byte[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = (byte) (a[i] + b[i]);
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = (byte) (a[i] * b[i]);
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = (byte) Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = (byte) Math.max(a[i], b[i]);
      }
      case AND -> {
        for (int i = 0; i < count; i++) b[i] = (byte) (a[i] & b[i]);
      }
      case OR -> {
        for (int i = 0; i < count; i++) b[i] = (byte) (a[i] | b[i]);
      }
      case XOR -> {
        for (int i = 0; i < count; i++) b[i] = (byte) (a[i] ^ b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, short[] a, short[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = (short) (a[i] + b[i]);
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = (short) (a[i] * b[i]);
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = (short) Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = (short) Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, char[] a, char[] b, int count) {
    switch (operator) {
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = (char) Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = (char) Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, int[] a, int[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = a[i] + b[i];
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = a[i] * b[i];
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, long[] a, long[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = a[i] + b[i];
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = a[i] * b[i];
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, float[] a, float[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = a[i] + b[i];
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = a[i] * b[i];
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static void apply(Operator operator, double[] a, double[] b, int count) {
    switch (operator) {
      case SUM -> {
        for (int i = 0; i < count; i++) b[i] = a[i] + b[i];
      }
      case PRODUCT -> {
        for (int i = 0; i < count; i++) b[i] = a[i] * b[i];
      }
      case MIN -> {
        for (int i = 0; i < count; i++) b[i] = Math.min(a[i], b[i]);
      }
      case MAX -> {
        for (int i = 0; i < count; i++) b[i] = Math.max(a[i], b[i]);
      }
      default -> throw noLoopFor(operator);
    }
  }

  private static IllegalArgumentException noLoopFor(Operator operator) {
    return new IllegalArgumentException(operator + " has no loop for this type");
  }
}
