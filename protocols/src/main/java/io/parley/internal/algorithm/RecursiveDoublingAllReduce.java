package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/**
 * ⌊log₂ p⌋ exchanges of n bytes, and two more hops if p is no power of two. On several hosts, each
 * block of places that shares one first reduces to its leader, and only the leaders exchange. Both
 * follow the tree of {@link Fold}, so the placement does not change the result's bits.
 */
public final class RecursiveDoublingAllReduce {
  private RecursiveDoublingAllReduce() {}

  public static void plan(Schedule schedule, Layout data, Layout into) {
    var fold = Fold.of(schedule, -1);
    if (fold.standsDown()) {
      fold.leaveToTwin(schedule, data, into);
      return;
    }
    int block = fold.placesPerHost(schedule.hosts);
    boolean leads = fold.place() % block == 0;
    // How many places this one collects from, itself included, and later tells the result.
    int span = leads ? block : Integer.lowestOneBit(fold.place());
    int steps = Integer.numberOfTrailingZeros(leads ? fold.places() : span);
    var values = new Alternation(schedule, data, into, steps + (fold.isPaired() ? 1 : 0));
    if (fold.isPaired()) {
      values.combineWith(fold.twin());
    }
    for (int bit = 1; bit < 1 << steps; bit *= 2) {
      if (bit >= block) {
        schedule.send(values.current(), fold.partner(bit));
      }
      values.combineWith(fold.partner(bit));
    }
    if (!leads) {
      schedule.send(values.current(), fold.partner(span));
      schedule.endRound();
      schedule.receive(into, fold.partner(span));
      schedule.endRound();
    }
    for (int bit = span / 2; bit > 0; bit /= 2) {
      schedule.send(into, fold.partner(bit));
    }
    if (fold.isPaired()) {
      schedule.send(into, fold.twin());
    }
  }
}
