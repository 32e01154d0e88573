package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** Hensgen, Finkel and Manber's barrier: ⌈log₂ p⌉ rounds of one empty message. */
public final class DisseminationBarrier {
  private DisseminationBarrier() {}

  public static void plan(Schedule schedule) {
    for (int distance = 1; distance < schedule.size; distance *= 2) {
      schedule.send(Layout.EMPTY, (schedule.rank + distance) % schedule.size);
      schedule.receive(Layout.EMPTY, Math.floorMod(schedule.rank - distance, schedule.size));
      schedule.endRound();
    }
  }
}
