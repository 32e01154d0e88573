package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/** The root sends to every rank: one round of p − 1 messages. */
public final class LinearScatter {
  private LinearScatter() {}

  public static void plan(Schedule schedule, List<Layout> blocks, Layout into, int root) {
    if (schedule.rank != root) {
      schedule.receive(into, root, into.bytes());
      return;
    }
    for (int step = 1; step < schedule.size; step++) {
      Layout block = blocks.get(schedule.ahead(step));
      schedule.send(block, schedule.ahead(step), block.bytes());
    }
    schedule.copy(blocks.get(root), into);
  }
}
