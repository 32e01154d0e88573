package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** Hillis and Steele's scan: ⌈log₂ p⌉ rounds of n bytes. */
public final class RecursiveDoublingScan {
  private RecursiveDoublingScan() {}

  /** Among the ranks from {@code first} on. */
  public static void plan(Schedule schedule, Layout data, Layout into, int first) {
    int before = schedule.rank - first;
    var values =
        new Alternation(schedule, data, into, Integer.SIZE - Integer.numberOfLeadingZeros(before));
    for (int distance = 1; distance < schedule.size; distance *= 2) {
      if (schedule.rank + distance < schedule.size) {
        schedule.send(values.current(), schedule.rank + distance);
      }
      if (distance <= before) {
        values.combineWith(schedule.rank - distance);
      }
    }
  }
}
