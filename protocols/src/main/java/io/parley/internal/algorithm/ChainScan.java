package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** Each rank passes its result to the next: p − 1 hops, n bytes a rank. Segments fill the pipe. */
public final class ChainScan {
  private ChainScan() {}

  /** Among the ranks from {@code first} on. */
  public static void plan(Schedule schedule, Layout data, Layout into, int first) {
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
