package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * p − 1 exchanges of one block, in p rounds; in round i, ranks that add up to i are partners. In
 * place, a block leaves from scratch memory, a segment at a time. Only one of two partners may be
 * working in place, so they tell each other with the first segment. If neither is, the rest goes as
 * one message, and they need not keep in step.
 */
public final class PairwiseAllToAll {
  private PairwiseAllToAll() {}

  public static void plan(Schedule schedule, List<Layout> data, List<Layout> into) {
    schedule.copy(data.get(schedule.rank), into.get(schedule.rank));
    for (int round = 0; round < schedule.size; round++) {
      int partner = Math.floorMod(round - schedule.rank, schedule.size);
      if (partner != schedule.rank) {
        schedule.then(
            () -> Exchange.of(schedule, partner, data.get(partner), into.get(partner)).plan());
      }
    }
  }

  private record Exchange(
      Schedule schedule, int partner, Layout outgoing, Layout incoming, boolean inPlace) {
    static Exchange of(Schedule schedule, int partner, Layout outgoing, Layout incoming) {
      return new Exchange(schedule, partner, outgoing, incoming, outgoing.coincides(incoming));
    }

    void plan() {
      schedule.releaseScratch();
      long segment = schedule.segmentBytes;
      swap(0, segment);
      long rest = Math.max(outgoing.bytes(), incoming.bytes()) - segment;
      if (rest <= 0) {
        return;
      }
      // Eight bytes are whole elements of any type.
      var theirs = new byte[Long.BYTES];
      schedule.send(
          Layout.of(new byte[] {(byte) (inPlace ? 1 : 0), 0, 0, 0, 0, 0, 0, 0}),
          partner,
          outgoing.bytes());
      schedule.receive(Layout.of(theirs), partner, incoming.bytes());
      schedule.then(
          () -> {
            schedule.releaseScratch();
            schedule.inSegments(
                rest,
                inPlace || theirs[0] != 0 ? segment : rest,
                (position, length) -> swap(segment + position, length));
          });
    }

    private void swap(long position, long length) {
      if (position == 0 || position < outgoing.bytes()) {
        Layout part = Blocks.part(outgoing, position, length);
        Layout leaving = inPlace ? schedule.scratch(part.bytes()) : part;
        schedule.copy(part, leaving);
        schedule.send(leaving, partner, outgoing.bytes());
      }
      if (position == 0 || position < incoming.bytes()) {
        schedule.receive(Blocks.part(incoming, position, length), partner, incoming.bytes());
      }
    }
  }
}
