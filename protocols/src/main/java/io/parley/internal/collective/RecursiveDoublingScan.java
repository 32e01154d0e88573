package io.parley.internal.collective;

import io.parley.internal.layout.Layout;

/** Hillis and Steele's scan: ⌈log₂ p⌉ rounds of n bytes. */
final class RecursiveDoublingScan {
  private RecursiveDoublingScan() {}

  /** Among the ranks from {@code first} on. */
  static void plan(Schedule schedule, Layout data, Layout into, int first) {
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
