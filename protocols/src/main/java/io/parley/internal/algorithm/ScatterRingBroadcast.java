package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * Van de Geijn's broadcast: a binomial scatter, then a ring allgather. The two overlap, so it takes
 * p − 1 hops, and no rank sends more than 2n(p − 1)/p bytes.
 */
public final class ScatterRingBroadcast {
  private ScatterRingBroadcast() {}

  public static void plan(Schedule schedule, Layout data, int root) {
    List<Layout> blocks = Blocks.cut(data, schedule.size);
    var tree = BinomialTree.of(schedule, root);
    if (!tree.isRoot()) {
      schedule.receive(Blocks.run(blocks, schedule.rank, tree.span()), tree.parent());
      schedule.endRound();
    }
    for (int child = tree.farthestChild(); child > 0; child /= 2) {
      schedule.send(
          Blocks.run(blocks, tree.rankAt(child), tree.spanOfChild(child)), tree.rankAt(child));
    }
    schedule.endRound();
    RingAllGather.plan(schedule, blocks, root);
  }
}
