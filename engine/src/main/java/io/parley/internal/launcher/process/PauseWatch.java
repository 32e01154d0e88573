package io.parley.internal.launcher.process;

import io.parley.internal.host.Liveness;
import io.parley.internal.host.PauseBoard;
import io.parley.internal.util.Threads;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Watches a rank of a job across hosts from its agent's JVM, which runs while the rank's cannot.
 */
public final class PauseWatch {
  /** Is told when a rank's pause begins, and with {@link PauseBoard#NOBODY} when it ends. */
  @FunctionalInterface
  public interface Listener {
    void paused(int rank, long node);
  }

  private static final Duration INTERVAL = Duration.ofMillis(200);

  private PauseWatch() {}

  /** Watches until the process has ended. */
  public static void start(PauseBoard board, int rank, Process process, Listener listener) {
    Threads.daemon("parley-pause-watch", () -> watch(board, rank, process, listener));
  }

  private static void watch(PauseBoard board, int rank, Process process, Listener listener) {
    var pulse = new Liveness();
    long told = PauseBoard.NOBODY;
    for (boolean alive = true; alive; LockSupport.parkNanos(INTERVAL.toNanos())) {
      alive = process.isAlive();
      pulse.look(System.nanoTime(), board.heartbeat(rank), process.pid());
      long node = alive && pulse.isPaused() ? board.node(rank) : PauseBoard.NOBODY;
      if (node != told) {
        told = node;
        listener.paused(rank, node);
      }
    }
  }
}
