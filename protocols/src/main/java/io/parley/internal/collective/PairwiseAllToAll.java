package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import java.util.List;

/**
 * p − 1 exchanges of one block, in p rounds; in round i, ranks that add up to i are partners. In
 * place, each segment leaves from scratch memory.
 */
final class PairwiseAllToAll {
  private PairwiseAllToAll() {}

  static void plan(Schedule schedule, List<Layout> data, List<Layout> into) {
    schedule.copy(data.get(schedule.rank), into.get(schedule.rank));
    for (int round = 0; round < schedule.size; round++) {
      int partner = Math.floorMod(round - schedule.rank, schedule.size);
      if (partner != schedule.rank) {
        schedule.then(() -> exchange(schedule, partner, data.get(partner), into.get(partner)));
      }
    }
  }

  private static void exchange(Schedule schedule, int partner, Layout outgoing, Layout incoming) {
    schedule.releaseScratch();
    boolean inPlace = outgoing.coincides(incoming);
    schedule.inSegments(
        Math.max(outgoing.bytes(), incoming.bytes()),
        schedule.segmentBytes,
        (position, length) -> {
          if (position == 0 || position < outgoing.bytes()) {
            Layout part = Blocks.part(outgoing, position, length);
            Layout leaving = inPlace ? schedule.scratch(part.bytes()) : part;
            schedule.copy(part, leaving);
            schedule.send(leaving, partner, outgoing.bytes());
          }
          if (position == 0 || position < incoming.bytes()) {
            schedule.receive(Blocks.part(incoming, position, length), partner, incoming.bytes());
          }
        });
  }
}
