package io.parley.internal.job;

import io.parley.internal.linux.Processes;
import java.time.Duration;

/** Declares a rank dead, on the board, when its process is gone or its heartbeat has stopped. */
final class Watchman {
  /** As the watcher's own rank: it has no slot on this board. */
  static final int OUTSIDER = -1;

  private static final long INTERVAL_NS = 100_000_000;

  private final JobBoard board;
  private final int self;
  private final Duration timeout;
  private final long[] heartbeats;
  private final long[] silentNs;
  private long lastRoundNs = System.nanoTime();

  Watchman(JobBoard board, int self, int size, Duration timeout) {
    this.board = board;
    this.self = self;
    this.timeout = timeout;
    this.heartbeats = new long[size];
    this.silentNs = new long[size];
  }

  void watch(long nowNs) {
    if (self != OUTSIDER) {
      board.beat(self);
    }
    if (nowNs - lastRoundNs < INTERVAL_NS) {
      return;
    }
    // Time in which this rank was stopped itself says nothing about the others.
    long elapsedNs = Math.min(nowNs - lastRoundNs, 3 * INTERVAL_NS);
    lastRoundNs = nowNs;
    for (int rank = 0; rank < heartbeats.length; rank++) {
      if (rank != self && board.isRunning(rank)) {
        check(rank, elapsedNs);
      }
    }
  }

  private void check(int rank, long elapsedNs) {
    long heartbeat = board.heartbeat(rank);
    silentNs[rank] = heartbeat == heartbeats[rank] ? silentNs[rank] + elapsedNs : 0;
    heartbeats[rank] = heartbeat;
    if (silentNs[rank] > 0 && Processes.hasExited(board.pid(rank))) {
      board.declareDead(rank, "died: its process, " + board.pid(rank) + ", is gone");
    } else if (silentNs[rank] > timeout.toNanos()) {
      board.declareDead(rank, JobBoard.SILENCE + timeout.toMillis() + " ms (parley.peer-timeout)");
    }
  }
}
