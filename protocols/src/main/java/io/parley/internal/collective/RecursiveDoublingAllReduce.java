package io.parley.internal.collective;

import io.parley.internal.layout.Layout;

/**
 * ⌊log₂ p⌋ exchanges of n bytes, and two more hops if p is no power of two. Partners combine the
 * same operands in rank order, so all ranks get the same bits.
 */
final class RecursiveDoublingAllReduce {
  private RecursiveDoublingAllReduce() {}

  static void plan(Schedule schedule, Layout data, Layout into, Reducer reducer) {
    int rank = schedule.rank;
    int survivors = Integer.highestOneBit(schedule.size);
    int extra = schedule.size - survivors;
    boolean paired = rank < 2 * extra;
    if (paired && rank % 2 == 0) {
      schedule.send(data, rank + 1);
      schedule.endRound();
      schedule.receive(into, rank + 1);
      return;
    }
    Layout theirs = schedule.scratch(data.bytes());
    schedule.copy(data, into);
    if (paired) {
      schedule.receive(theirs, rank - 1);
      schedule.endRound();
      schedule.local(() -> reducer.combine(theirs, into, into));
    }
    int place = paired ? rank / 2 : rank - extra;
    for (int bit = 1; bit < survivors; bit *= 2) {
      int other = place ^ bit;
      int partner = other < extra ? 2 * other + 1 : other + extra;
      schedule.send(into, partner);
      schedule.receive(theirs, partner);
      schedule.endRound();
      schedule.local(
          () ->
              reducer.combine(
                  partner < rank ? theirs : into, partner < rank ? into : theirs, into));
    }
    if (paired) {
      schedule.send(into, rank - 1);
    }
  }
}
