package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.Arrays;

/**
 * A binomial tree among the hosts, and one within each. On one host that is ⌊log₂ p⌋ hops of n
 * bytes, and the root sends ⌈log₂ p⌉ messages. On h hosts, h − 1 messages cross between them.
 */
public final class BinomialBroadcast {
  private BinomialBroadcast() {}

  public static void plan(Schedule schedule, Layout data, int root) {
    int leader = schedule.hosts.leaderOf(schedule.rank, root);
    if (leader == schedule.rank) {
      planAmong(schedule.hosts.leaders(root), schedule, data, root);
    }
    planAmong(schedule.hosts.neighboursOf(schedule.rank), schedule, data, leader);
  }

  private static void planAmong(int[] ranks, Schedule schedule, Layout data, int root) {
    int first = Arrays.binarySearch(ranks, root);
    int place = Math.floorMod(Arrays.binarySearch(ranks, schedule.rank) - first, ranks.length);
    var tree = new BinomialTree(place, ranks.length, first);
    if (!tree.isRoot()) {
      schedule.receive(data, ranks[tree.parent()]);
      schedule.endRound();
    }
    for (int child = tree.farthestChild(); child > 0; child /= 2) {
      schedule.send(data, ranks[tree.rankAt(child)]);
    }
  }
}
