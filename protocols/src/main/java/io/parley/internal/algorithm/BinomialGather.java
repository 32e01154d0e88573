package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/** A binomial tree: ⌊log₂ p⌋ hops, and the root takes ⌈log₂ p⌉ messages. Blocks are of one size. */
public final class BinomialGather {
  private BinomialGather() {}

  public static void plan(Schedule schedule, Layout data, List<Layout> blocks, int root) {
    var tree = BinomialTree.of(schedule, root);
    long bytes = data.bytes();
    Layout below = tree.below(schedule, blocks, bytes);
    for (int child = tree.farthestChild(); child > 0; child /= 2) {
      schedule.receive(
          below.slice((child - 1) * bytes, tree.spanOfChild(child) * bytes), tree.rankAt(child));
    }
    if (tree.isRoot()) {
      schedule.copy(data, blocks.get(root));
    } else {
      schedule.endRound();
      schedule.send(Layout.concat(List.of(data, below)), tree.parent());
    }
  }
}
