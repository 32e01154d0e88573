package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/**
 * The first half of Rabenseifner's algorithms: partners swap halves and each combines one, until
 * every place has a share of the result. The shares then return the way they came.
 */
final class RecursiveHalving {
  /** One step of the way back. */
  @FunctionalInterface
  interface Return {
    void plan(int bit, Layout kept, Layout given);
  }

  private RecursiveHalving() {}

  /** For a rank that has not stood down. {@code work} may be {@code data}. */
  static void plan(Schedule schedule, Fold fold, Layout data, Layout work, Return back) {
    if (fold.isPaired()) {
      schedule.combine(fold.twin(), data, work);
      schedule.endRound();
    }
    halve(schedule, fold, 1, fold.isPaired() ? work : data, work, back);
  }

  private static void halve(
      Schedule schedule, Fold fold, int bit, Layout values, Layout work, Return back) {
    if (bit == fold.places()) {
      schedule.copy(values, work);
      return;
    }
    int unit = schedule.reduction().unitBytes();
    long cut = values.bytes() / unit / 2 * unit;
    boolean low = (fold.place() & bit) == 0;
    Layout kept = half(work, cut, low);
    schedule.send(half(values, cut, !low), fold.partner(bit));
    schedule.combine(fold.partner(bit), half(values, cut, low), kept);
    schedule.endRound();
    halve(schedule, fold, 2 * bit, kept, kept, back);
    back.plan(bit, kept, half(work, cut, !low));
    schedule.endRound();
  }

  private static Layout half(Layout whole, long cut, boolean low) {
    return low ? whole.slice(0, cut) : whole.slice(cut, whole.bytes() - cut);
  }
}
