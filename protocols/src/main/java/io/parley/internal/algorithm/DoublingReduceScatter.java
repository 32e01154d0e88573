package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * An allreduce by recursive doubling, of which each rank keeps its block: about log₂ p rounds of n
 * bytes.
 */
public final class DoublingReduceScatter {
  private DoublingReduceScatter() {}

  public static void plan(Schedule schedule, List<Layout> blocks, Layout into) {
    Layout data = Layout.concat(blocks);
    long start = Blocks.bytes(blocks.subList(0, schedule.rank));
    schedule.inSegments(
        data.bytes(),
        schedule.segmentBytes,
        (position, length) -> {
          Layout results = schedule.scratch(length);
          RecursiveDoublingAllReduce.plan(schedule, data.slice(position, length), results);
          schedule.endRound();
          long from = Math.max(start, position);
          long bytes = Math.min(start + into.bytes(), position + length) - from;
          if (bytes > 0) {
            schedule.copy(results.slice(from - position, bytes), into.slice(from - start, bytes));
          }
        });
  }
}
