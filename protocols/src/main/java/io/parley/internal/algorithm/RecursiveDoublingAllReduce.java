package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** ⌊log₂ p⌋ exchanges of n bytes, and two more hops if p is no power of two. */
public final class RecursiveDoublingAllReduce {
  private RecursiveDoublingAllReduce() {}

  public static void plan(Schedule schedule, Layout data, Layout into) {
    var fold = Fold.of(schedule, -1);
    if (fold.standsDown()) {
      fold.leaveToTwin(schedule, data, into);
      return;
    }
    int exchanges = Integer.numberOfTrailingZeros(fold.places());
    var values = new Alternation(schedule, data, into, exchanges + (fold.isPaired() ? 1 : 0));
    if (fold.isPaired()) {
      values.combineWith(fold.twin());
    }
    for (int bit = 1; bit < fold.places(); bit *= 2) {
      schedule.send(values.current(), fold.partner(bit));
      values.combineWith(fold.partner(bit));
    }
    if (fold.isPaired()) {
      schedule.send(into, fold.twin());
    }
  }
}
