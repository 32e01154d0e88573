package io.parley.internal.collective;

import io.parley.internal.layout.Layout;

/** A binomial tree: ⌈log₂ p⌉ hops of n bytes. */
final class BinomialBroadcast {
  private BinomialBroadcast() {}

  static void plan(Schedule schedule, Layout data, int root) {
    int place = Math.floorMod(schedule.rank - root, schedule.size);
    int span = place == 0 ? 2 * Integer.highestOneBit(schedule.size) : Integer.lowestOneBit(place);
    if (place != 0) {
      schedule.receive(data, (place - span + root) % schedule.size);
      schedule.endRound();
    }
    for (int child = span / 2; child > 0; child /= 2) {
      if (place + child < schedule.size) {
        schedule.send(data, (place + child + root) % schedule.size);
      }
    }
  }
}
