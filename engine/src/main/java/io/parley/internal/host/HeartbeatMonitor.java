package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.linux.Processes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares a rank dead, on the board, when its process is gone or shows no sign of life. */
public final class HeartbeatMonitor {
  /** As the watcher's own rank: it is another node, and its verdicts are only its own. */
  static final int OUTSIDER = -1;

  /** As the watcher's own rank: it is the host's agent, which runs while a rank's JVM cannot. */
  public static final int AGENT = -2;

  private static final long INTERVAL_NS = 100_000_000;

  final JobBoard board;
  private final int self;
  private final Duration timeout;
  private final List<Integer> watched;
  private final Map<Integer, Liveness> ranks = new HashMap<>();

  /** Why it has given a rank up. An outsider's verdict is only its own, so it posts none. */
  @Nullable String silence;

  private long lastRoundNs = System.nanoTime();

  /** The latest time between two rounds that was over the timeout, and when it ended. */
  private long ownPauseNs;

  private long resumedNs;

  public HeartbeatMonitor(JobBoard board, int self, List<Integer> watched, Duration timeout) {
    this.board = board;
    this.self = self;
    this.timeout = timeout;
    this.watched = watched;
    watched.forEach(rank -> ranks.put(rank, new Liveness()));
  }

  public void watch(long nowNs) {
    if (self >= 0) {
      board.beat(self);
    }
    if (nowNs - lastRoundNs < INTERVAL_NS) {
      return;
    }
    noteOwnPause(nowNs);
    lastRoundNs = nowNs;
    for (int i = 0; i < watched.size(); i++) {
      int rank = watched.get(i);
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
  public boolean missesHeartbeatOf(int rank) {
    return requireNonNull(ranks.get(rank)).hasStoppedBeating();
  }

  /** Explains the links that break within one timeout of the watcher's own long pause. */
  @Nullable String ownSilence(long nowNs) {
    noteOwnPause(nowNs);
    return ownPauseNs == 0 || nowNs - resumedNs > timeout.toNanos()
        ? null
        : "this rank had itself been stopped for "
            + ownPauseNs / 1_000_000
            + " ms, which is over parley.peer-timeout";
  }

  private void noteOwnPause(long nowNs) {
    if (nowNs - lastRoundNs > timeout.toNanos()) {
      ownPauseNs = nowNs - lastRoundNs;
      resumedNs = nowNs;
    }
  }

  private void check(int rank, long nowNs) {
    Liveness liveness = requireNonNull(ranks.get(rank));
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
