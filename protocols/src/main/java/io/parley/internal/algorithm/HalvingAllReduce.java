package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/**
 * Rabenseifner's allreduce: 2 log₂ p rounds in which each rank sends 2n(p − 1)/p bytes, and two
 * more hops of n bytes if p is no power of two. It needs no scratch memory.
 */
public final class HalvingAllReduce {
  private HalvingAllReduce() {}

  public static void plan(Schedule schedule, Layout data, Layout into) {
    var fold = Fold.of(schedule, -1);
    if (fold.standsDown()) {
      fold.leaveToTwin(schedule, data, into);
      return;
    }
    RecursiveHalving.plan(
        schedule,
        fold,
        data,
        into,
        (bit, kept, given) -> {
          schedule.send(kept, fold.partner(bit));
          schedule.receive(given, fold.partner(bit));
        });
    if (fold.isPaired()) {
      schedule.send(into, fold.twin());
    }
  }
}
