package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * One round of p − 1 messages each way, each rank starting with its own neighbours. It sends what
 * {@link PairwiseAllToAll} would, so ranks may mix the two. Not in place, and for no block longer
 * than a segment.
 */
public final class ScatteredAllToAll {
  private ScatteredAllToAll() {}

  public static void plan(Schedule schedule, List<Layout> data, List<Layout> into) {

    for (int step = 1; step < schedule.size; step++) {
      int to = schedule.ahead(step);
      schedule.send(data.get(to), to, data.get(to).bytes());
    }
    // After the sends, since a receive whose message is waiting copies it at once.
    for (int step = 1; step < schedule.size; step++) {
      int from = schedule.ahead(-step);
      schedule.receive(into.get(from), from, into.get(from).bytes());
    }
    schedule.copy(data.get(schedule.rank), into.get(schedule.rank));
  }
}
