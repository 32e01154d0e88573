package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * Bruck's allgather: ⌈log₂ p⌉ rounds, in which each rank sends p − 1 blocks in all. Runs of blocks
 * are layouts, so nothing has to be rotated. Each rank's own block is in place beforehand.
 */
public final class BruckAllGather {
  private BruckAllGather() {}

  public static void plan(Schedule schedule, List<Layout> blocks) {
    for (int held = 1; held < schedule.size; held *= 2) {
      int count = Math.min(held, schedule.size - held);
      schedule.send(Blocks.run(blocks, schedule.rank, count), schedule.ahead(-held));
      schedule.receive(Blocks.run(blocks, schedule.ahead(held), count), schedule.ahead(held));
      schedule.endRound();
    }
  }
}
