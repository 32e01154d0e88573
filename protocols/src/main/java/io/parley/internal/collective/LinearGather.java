package io.parley.internal.collective;

import io.parley.internal.layout.Layout;

/** Every rank sends to the root: one round, in which the root takes p − 1 messages. */
final class LinearGather {
  private LinearGather() {}

  static void plan(Schedule schedule, Layout data, Layout into, int root) {
    if (schedule.rank != root) {
      schedule.send(data, root);
      return;
    }
    schedule.copy(data, into.slice(root * data.bytes(), data.bytes()));
    for (int rank = 0; rank < schedule.size; rank++) {
      if (rank != root) {
        schedule.receive(into.slice(rank * data.bytes(), data.bytes()), rank);
      }
    }
  }
}
