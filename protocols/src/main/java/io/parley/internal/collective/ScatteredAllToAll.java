package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import java.util.List;

/**
 * One round of p − 1 messages each way, each rank starting with its own neighbours. It sends what
 * {@link PairwiseAllToAll} would, so ranks may mix the two. Not in place.
 */
final class ScatteredAllToAll {
  private ScatteredAllToAll() {}

  static void plan(Schedule schedule, List<Layout> data, List<Layout> into) {
    long each = schedule.segmentBytes;
    for (int step = 1; step < schedule.size; step++) {
      int to = schedule.ahead(step);
      Layout outgoing = data.get(to);
      for (long at = 0; at == 0 || at < outgoing.bytes(); at += each) {
        schedule.send(Blocks.part(outgoing, at, each), to, outgoing.bytes());
      }
    }
    // After the sends, since a receive whose message is waiting copies it at once.
    for (int step = 1; step < schedule.size; step++) {
      int from = schedule.ahead(-step);
      Layout incoming = into.get(from);
      for (long at = 0; at == 0 || at < incoming.bytes(); at += each) {
        schedule.receive(Blocks.part(incoming, at, each), from, incoming.bytes());
      }
    }
    schedule.copy(data.get(schedule.rank), into.get(schedule.rank));
  }
}
