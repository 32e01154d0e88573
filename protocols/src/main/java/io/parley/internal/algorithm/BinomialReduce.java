package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** A binomial tree that leans towards the root and keeps rank order: ⌈log₂ p⌉ hops of n bytes. */
public final class BinomialReduce {
  private BinomialReduce() {}

  public static void plan(Schedule schedule, Layout data, Layout into, int root) {
    var fold = Fold.of(schedule, root);
    if (fold.standsDown()) {
      schedule.send(data, fold.twin());
      return;
    }
    int fromRoot = fold.place() ^ fold.placeOf(root);
    int leaving = fromRoot == 0 ? fold.places() : Integer.lowestOneBit(fromRoot);
    Layout work = schedule.rank == root ? into : schedule.scratch(data.bytes());
    Layout values = data;
    if (fold.isPaired()) {
      schedule.combine(fold.twin(), values, work);
      schedule.endRound();
      values = work;
    }
    for (int bit = 1; bit < leaving; bit *= 2) {
      schedule.combine(fold.partner(bit), values, work);
      schedule.endRound();
      values = work;
    }
    if (schedule.rank == root) {
      schedule.copy(values, into);
    } else {
      schedule.send(values, fold.partner(leaving));
    }
  }
}
