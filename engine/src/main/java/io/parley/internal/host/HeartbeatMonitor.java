package io.parley.internal.host;

import io.parley.internal.linux.Processes;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Declares a rank dead, on the board, when its process is gone or shows no sign of life. */
final class HeartbeatMonitor {
  /** As the watcher's own rank: it has no slot on this board. */
  static final int OUTSIDER = -1;

  private static final long INTERVAL_NS = 100_000_000;

  final JobBoard board;
  private final int self;
  private final Duration timeout;
  private final List<Liveness> ranks;

  /** Why it has given a rank up. An outsider's verdict is only its own, so it posts none. */
  @Nullable String silence;

  private long lastRoundNs = System.nanoTime();

  HeartbeatMonitor(JobBoard board, int self, int size, Duration timeout) {
    this.board = board;
    this.self = self;
    this.timeout = timeout;
    this.ranks = Stream.generate(Liveness::new).limit(size).toList();
  }

  void watch(long nowNs) {
    if (self != OUTSIDER) {
      board.beat(self);
    }
    if (nowNs - lastRoundNs < INTERVAL_NS) {
      return;
    }
    lastRoundNs = nowNs;
    for (int rank = 0; rank < ranks.size(); rank++) {
      if (rank != self && board.isRunning(rank)) {
        try {
          check(rank, nowNs);
        } catch (OutOfMemoryError _) {
          // The program may recover from a full heap, and the next round will do.
        }
      }
    }
  }

  /**
   * While a rank misses heartbeats, this monitor decides whether it is dead, and no other timeout
   * should. Any thread may ask.
   */
  boolean missesHeartbeatOf(int rank) {
    return ranks.get(rank).hasStoppedBeating();
  }

  private void check(int rank, long nowNs) {
    Liveness liveness = ranks.get(rank);
    liveness.look(nowNs, board.heartbeat(rank), board.pid(rank));
    if (liveness.silentNs() > 0 && Processes.hasExited(board.pid(rank))) {
      board.declareDead(rank, "died: its process, " + board.pid(rank) + ", is gone");
    } else if (liveness.silentNs() > timeout.toNanos()) {
      silence = "showed no sign of life for " + timeout.toMillis() + " ms (parley.peer-timeout)";
      if (self != OUTSIDER) {
        board.declareSilent(rank, silence);
      }
    }
  }
}
