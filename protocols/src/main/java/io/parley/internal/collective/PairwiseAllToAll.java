package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import java.util.List;

/**
 * p − 1 exchanges of one block, in p rounds; in round i, ranks that add up to i are partners. In
 * place, each segment leaves from scratch memory.
 */
final class PairwiseAllToAll {
  /**
   * Unless scratch memory limits it. In lockstep, each rank would wait out all the other's pauses.
   */
  private static final int SEGMENTS_PER_ROUND = 32;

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
    long each = schedule.segmentBytes;
    schedule.inSegments(
        Math.max(outgoing.bytes(), incoming.bytes()),
        inPlace ? each : SEGMENTS_PER_ROUND * each,
        (first, bytes) -> {
          // The messages are the same either way, since only one of the two may work in place.
          for (long position = first;
              position == first || position < first + bytes;
              position += each) {
            if (position == 0 || position < outgoing.bytes()) {
              Layout part = Blocks.part(outgoing, position, each);
              Layout leaving = inPlace ? schedule.scratch(part.bytes()) : part;
              schedule.copy(part, leaving);
              schedule.send(leaving, partner, outgoing.bytes());
            }
            if (position == 0 || position < incoming.bytes()) {
              schedule.receive(Blocks.part(incoming, position, each), partner, incoming.bytes());
            }
          }
        });
  }
}
