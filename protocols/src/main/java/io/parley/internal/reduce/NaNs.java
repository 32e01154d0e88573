package io.parley.internal.reduce;

/**
 * Gives every NaN among a reduction's results the bits of {@link Double#NaN} or {@link Float#NaN}.
 * Of two NaNs the processor keeps the first, and the JIT is free to swap operands, so the bits
 * would otherwise depend on whether and how a rank's loop has been compiled.
 *
 * <p>JDK 25 vectorises neither a test of each value nor arithmetic on its bits. The fast loops
 * therefore keep the greatest of their results, which is NaN if any is, and come here only then.
 */
final class NaNs {
  private NaNs() {}

  /** Does nothing to integers. */
  static void unify(Strip strip, int count) {
    if (strip.array() instanceof double[] doubles) {
      unify(doubles, 0, count);
    } else if (strip.array() instanceof float[] floats) {
      unify(floats, 0, count);
    }
  }

  static void unify(double[] values, int start, int count) {
    for (int i = start; i < start + count; i++) {
      if (Double.isNaN(values[i])) {
        values[i] = Double.NaN;
      }
    }
  }

  static void unify(float[] values, int start, int count) {
    for (int i = start; i < start + count; i++) {
      if (Float.isNaN(values[i])) {
        values[i] = Float.NaN;
      }
    }
  }
}
