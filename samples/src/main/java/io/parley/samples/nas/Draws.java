package io.parley.samples.nas;

/** The benchmarks' random numbers: each state is the last times 5¹³, modulo 2⁴⁶. */
final class Draws {
  private static final long MULTIPLIER = 1_220_703_125;
  private static final long MASK = (1L << 46) - 1;

  private long state;

  /** The stream of this seed, after so many draws. */
  Draws(long seed, long skipped) {
    state = seed;
    for (long power = MULTIPLIER; skipped > 0; skipped >>= 1, power *= power) {
      state *= skipped % 2 == 1 ? power : 1;
    }
  }

  /** Between 0 and 1. */
  double next() {
    state = (state * MULTIPLIER) & MASK;
    return state * 0x1p-46;
  }
}
