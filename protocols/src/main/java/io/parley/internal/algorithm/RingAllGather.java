package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/** p − 1 rounds of one block to the next rank. Each rank's own block is in place beforehand. */
public final class RingAllGather {
  public static final int NOBODY = -1;

  private RingAllGather() {}

  /** {@code complete} is a rank that has every block already, and is sent none. */
  public static void plan(Schedule schedule, List<Layout> blocks, int complete) {
    for (int round = 0; round < schedule.size - 1; round++) {
      if (schedule.ahead(1) != complete) {
        schedule.send(blocks.get(schedule.ahead(-round)), schedule.ahead(1));
      }
      if (schedule.rank != complete) {
        schedule.receive(blocks.get(schedule.ahead(-round - 1)), schedule.ahead(-1));
      }
      schedule.endRound();
    }
  }
}
