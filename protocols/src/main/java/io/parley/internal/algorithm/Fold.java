package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Hosts;
import io.parley.internal.schedule.Schedule;

/**
 * Brings p ranks down to a power of two: the first ranks pair up, and one of each pair stands for
 * both. The places of those that are left then merge with their neighbours, bit by bit. Reduce and
 * allreduce combine along this one tree whatever the size and root, and in rank order, which is why
 * their results have the same bits.
 *
 * @param keeper a rank that must not be the one to stand down, or -1
 */
record Fold(int rank, int size, int keeper) {
  static Fold of(Schedule schedule, int keeper) {
    return new Fold(schedule.rank, schedule.size, keeper);
  }

  int places() {
    return Integer.highestOneBit(size);
  }

  boolean isPaired() {
    return rank < 2 * pairs();
  }

  int twin() {
    return rank ^ 1;
  }

  boolean standsDown() {
    return rankAt(place()) != rank;
  }

  /** All of an allreduce, for a rank that stands down. */
  void leaveToTwin(Schedule schedule, Layout data, Layout into) {
    schedule.send(data, twin());
    schedule.endRound();
    schedule.receive(into, twin());
  }

  int place() {
    return placeOf(rank);
  }

  int placeOf(int someRank) {
    return someRank < 2 * pairs() ? someRank / 2 : someRank - pairs();
  }

  /** The rank whose place differs in this bit. */
  int partner(int bit) {
    return rankAt(place() ^ bit);
  }

  /**
   * The largest power of two for which each block of so many places lies on one host. It is 1 if
   * all do, since a leader would then save nothing.
   */
  int placesPerHost(Hosts hosts) {
    int block = places();
    for (int place = 1; place < places(); place++) {
      if (!hosts.areTogether(rankAt(place - 1), rankAt(place))) {
        block = Math.min(block, Integer.lowestOneBit(place));
      }
    }
    return block == places() ? 1 : block;
  }

  private int rankAt(int place) {
    return place >= pairs() ? place + pairs() : keeper == 2 * place ? keeper : 2 * place + 1;
  }

  private int pairs() {
    return size - places();
  }
}
