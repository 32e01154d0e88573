package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/** A binomial tree: ⌊log₂ p⌋ hops of n bytes, and the root sends ⌈log₂ p⌉ messages. */
public final class BinomialBroadcast {
  private BinomialBroadcast() {}

  public static void plan(Schedule schedule, Layout data, int root) {
    var tree = BinomialTree.of(schedule, root);
    if (!tree.isRoot()) {
      schedule.receive(data, tree.parent());
      schedule.endRound();
    }
    for (int child = tree.farthestChild(); child > 0; child /= 2) {
      schedule.send(data, tree.rankAt(child));
    }
  }
}
