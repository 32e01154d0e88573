package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/** Every rank sends to the root: one round, in which the root takes p − 1 messages. */
public final class LinearGather {
  private LinearGather() {}

  public static void plan(Schedule schedule, Layout data, List<Layout> blocks, int root) {
    if (schedule.rank != root) {
      schedule.send(data, root, data.bytes());
      return;
    }
    for (int step = 1; step < schedule.size; step++) {
      Layout block = blocks.get(schedule.ahead(step));
      schedule.receive(block, schedule.ahead(step), block.bytes());
    }
    schedule.copy(data, blocks.get(root));
  }
}
