package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * p − 1 rounds of one block, so n(p − 1)/p bytes a rank. Operands come from ever lower ranks and
 * then, around the ring, from the highest down; where order matters those are combined apart.
 */
public final class PairwiseReduceScatter {
  private PairwiseReduceScatter() {}

  public static void plan(Schedule schedule, List<Layout> blocks, Layout into) {
    schedule.inSegments(
        blocks.stream().mapToLong(Layout::bytes).max().orElseThrow(),
        schedule.segmentBytes,
        (position, length) ->
            planSegment(
                schedule,
                blocks.stream().map(block -> Blocks.part(block, position, length)).toList(),
                Blocks.part(into, position, length)));
  }

  private static void planSegment(Schedule schedule, List<Layout> blocks, Layout into) {
    boolean apart = !schedule.reduction().isCommutative() && schedule.rank < schedule.size - 1;
    Layout higher = apart ? schedule.scratch(into.bytes()) : Layout.EMPTY;
    Layout values = blocks.get(schedule.rank);
    for (int step = 1; step < schedule.size; step++) {
      int from = schedule.ahead(-step);
      schedule.send(blocks.get(schedule.ahead(step)), schedule.ahead(step));
      if (from < schedule.rank || !apart) {
        schedule.combine(from, values, into);
        values = into;
      } else {
        schedule.receive(
            from == schedule.size - 1 ? higher : schedule.combiner(higher, higher, true), from);
      }
      schedule.endRound();
    }
    schedule.copy(apart ? higher : values, apart ? schedule.combiner(values, into, false) : into);
  }
}
