package io.parley.internal.link;

/**
 * Learns whether bytes move faster in the usual way or in another. That depends on where two ranks
 * run, which can change at any time, so the loser is tried again now and then.
 */
public final class FasterWay {
  private static final int USES_PER_TRIAL = 64;

  private final double handicap;
  private final int settlingUses;

  /** Nanoseconds for each byte, lately; 0 until known. */
  private double usualCost;

  private double otherCost;
  private int uses;
  private boolean notedOther;
  private int unsettled;

  /**
   * @param handicap how many times faster the other way must be
   * @param settlingUses so many after a change do not count, since they meet the caches as the
   *     former way left them
   */
  public FasterWay(double handicap, int settlingUses) {
    this.handicap = handicap;
    this.settlingUses = settlingUses;
  }

  /** Whether the next use should take the other way. */
  public boolean takesOther() {
    uses = (uses + 1) % USES_PER_TRIAL;
    return isOtherFaster() != (uses >= USES_PER_TRIAL - 1 - settlingUses);
  }

  public void note(boolean other, long bytes, long elapsedNs) {
    unsettled = other == notedOther ? unsettled : settlingUses;
    notedOther = other;
    if (unsettled > 0) {
      unsettled--;
      return;
    }
    double cost = (double) elapsedNs / bytes;
    // The loser's figure is old, so its trial counts for more.
    double weight = other == isOtherFaster() ? 0.125 : 0.5;
    if (other) {
      otherCost = blend(otherCost, cost, weight);
    } else {
      usualCost = blend(usualCost, cost, weight);
    }
  }

  private boolean isOtherFaster() {
    return otherCost > 0 && handicap * otherCost < usualCost;
  }

  /** A use that was interrupted says little, so its cost is capped. */
  private static double blend(double known, double cost, double weight) {
    return known == 0 || known > 8 * cost
        ? cost
        : known + weight * (Math.min(cost, 2 * known) - known);
  }
}
