package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/**
 * Rabenseifner's reduce: 2 log₂ p rounds in which the root takes 2n(p − 1)/p bytes, and one more
 * hop of n bytes if p is no power of two.
 */
public final class HalvingReduce {
  private HalvingReduce() {}

  public static void plan(Schedule schedule, Layout data, Layout into, int root) {
    var fold = Fold.of(schedule, root);
    if (fold.standsDown()) {
      schedule.send(data, fold.twin());
      return;
    }
    int fromRoot = fold.place() ^ fold.placeOf(root);
    RecursiveHalving.plan(
        schedule,
        fold,
        data,
        schedule.rank == root ? into : schedule.scratch(data.bytes()),
        (bit, kept, given) -> {
          if (fromRoot < bit) {
            schedule.receive(given, fold.partner(bit));
          } else if (fromRoot < 2 * bit) {
            schedule.send(kept, fold.partner(bit));
          }
        });
  }
}
