package io.parley.internal.reduce;

/**
 * Gives every NaN among a reduction's results the bits of {@link Double#NaN} or {@link Float#NaN}.
 * Of two NaNs the processor keeps the first, and the JIT is free to swap operands, so the bits
 * would otherwise depend on whether and how a rank's loop has been compiled.
 *
 * <p>JDK 25 vectorises neither a test of each value nor arithmetic on its bits. So a loop first
 * finds the greatest result, which is NaN if any is, and looks at each only then.
 */
public final class NaNs {
  private NaNs() {}

  /** Does nothing to integers. */
  public static void unify(Strip strip, int count) {
    if (strip.array() instanceof double[] doubles) {
      double most = 0;
      for (int i = 0; i < count; i++) most = Math.max(most, doubles[i]);
      unify(doubles, 0, Double.isNaN(most) ? count : 0);
    } else if (strip.array() instanceof float[] floats) {
      float most = 0;
      for (int i = 0; i < count; i++) most = Math.max(most, floats[i]);
      for (int i = 0; Float.isNaN(most) && i < count; i++) {
        floats[i] = Float.isNaN(floats[i]) ? Float.NaN : floats[i];
      }
    }
  }

  static void unify(double[] values, int start, int count) {
    for (int i = start; i < start + count; i++) {
      if (Double.isNaN(values[i])) {
        values[i] = Double.NaN;
      }
    }
  }
}
