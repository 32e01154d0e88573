package io.parley.internal.collective;

import io.parley.internal.layout.Layout;

/** Each rank passes its result to the next: p − 1 hops, n bytes a rank. Segments fill the pipe. */
final class ChainScan {
  private ChainScan() {}

  /** Among the ranks from {@code first} on. */
  static void plan(Schedule schedule, Layout data, Layout into, int first) {
    if (schedule.rank == first) {
      schedule.copy(data, into);
    } else {
      schedule.combine(schedule.rank - 1, data, into);
      schedule.endRound();
    }
    if (schedule.rank + 1 < schedule.size) {
      schedule.send(into, schedule.rank + 1);
    }
  }
}
