package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/** A binomial tree: ⌊log₂ p⌋ hops, and the root sends ⌈log₂ p⌉ messages. Blocks are of one size. */
public final class BinomialScatter {
  private BinomialScatter() {}

  public static void plan(Schedule schedule, List<Layout> blocks, Layout into, int root) {
    var tree = BinomialTree.of(schedule, root);
    long bytes = into.bytes();
    Layout below = tree.below(schedule, blocks, bytes);
    if (tree.isRoot()) {
      schedule.copy(blocks.get(root), into);
    } else {
      schedule.receive(Layout.concat(List.of(into, below)), tree.parent());
      schedule.endRound();
    }
    for (int child = tree.farthestChild(); child > 0; child /= 2) {
      schedule.send(
          below.slice((child - 1) * bytes, tree.spanOfChild(child) * bytes), tree.rankAt(child));
    }
  }
}
