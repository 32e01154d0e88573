package io.parley.internal.aeron;

/**
 * Learns whether a link's copies are faster through the caches or past them. That depends on where
 * the two ranks run, which can change at any time, so the loser is tried again now and then.
 */
final class CopyChoice {
  private static final int COPIES_PER_TRIAL = 64;

  /** The reader pays for a bypass too, so the writer's gain must be clear. */
  private static final double HANDICAP = 1.3;

  /** Nanoseconds for each byte, lately; 0 until known. */
  private double cachedCost;

  private double bypassCost;
  private int copies;

  /** Whether the next copy should bypass the caches. */
  boolean bypasses() {
    return isBypassBetter() != (++copies % COPIES_PER_TRIAL == 0);
  }

  void note(boolean bypassed, int bytes, long elapsedNs) {
    double cost = (double) elapsedNs / bytes;
    // The loser's figure is old, so its trial counts for more.
    double weight = bypassed == isBypassBetter() ? 0.125 : 0.5;
    if (bypassed) {
      bypassCost = blend(bypassCost, cost, weight);
    } else {
      cachedCost = blend(cachedCost, cost, weight);
    }
  }

  private boolean isBypassBetter() {
    return bypassCost > 0 && HANDICAP * bypassCost < cachedCost;
  }

  /** A copy that was interrupted says little, so its cost is capped. */
  private static double blend(double known, double cost, double weight) {
    return known == 0 || known > 8 * cost
        ? cost
        : known + weight * (Math.min(cost, 2 * known) - known);
  }
}
