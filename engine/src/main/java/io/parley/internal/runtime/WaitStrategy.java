package io.parley.internal.runtime;

import io.parley.internal.request.Operation;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How a caller waits: it drives the endpoint while it spins, then while it yields, then parks. */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only shortens waits; nothing depends on it.
final class WaitStrategy {
  /** How long after the last thing that moved a caller parks. */
  private static final long YIELD_NS = 3_000_000;

  /** A yield in this range ran another thread, but no busy one. */
  private static final long SHORTEST_TURN_NS = 2_500;

  private static final long LONGEST_TURN_NS = 200_000;
  private static final long LONGEST_CONDITION_PAUSE_NS = 1_000_000;

  private final ThreadDriver driver;
  private final ProgressThread progress;
  private final boolean crowded;
  private volatile @Nullable WaitObserver observer;

  /**
   * Whether the last yield seemed to run a peer, which spinning would only keep waiting. A hint.
   */
  private boolean sharesCore;

  WaitStrategy(ThreadDriver driver, ProgressThread progress, boolean crowded) {
    this.driver = driver;
    this.progress = progress;
    this.crowded = crowded;
  }

  void watchWith(WaitObserver watch) {
    observer = watch;
  }

  /** A virtual thread that spins keeps others from its carrier. */
  boolean maySpin() {
    return !crowded && !sharesCore && !Thread.currentThread().isVirtual();
  }

  void poll() {
    if (!HeapReserve.holdsBack(true) && !driver.tryToDrive(null, 0) && crowded) {
      Thread.yield();
    }
  }

  /** As {@link Driver#await}. */
  boolean await(Operation operation, long timeoutNs) throws InterruptedException {
    long spinNs = maySpin() ? timeoutNs : 0;
    boolean moved = driver.tryToDrive(operation, spinNs);
    if (operation.isSettled()) {
      return true;
    }
    long startNs = System.nanoTime();
    WaitObserver watch = observer;
    boolean parked = false;
    try {
      for (long busyNs = startNs; !operation.isSettled(); ) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long nowNs = System.nanoTime();
        long leftNs = timeoutNs - (nowNs - startNs);
        if (leftNs <= 0) {
          return false;
        } else if (moved) {
          busyNs = nowNs;
        } else if (nowNs - busyNs > YIELD_NS) {
          parked = true;
          rest(operation, watch, timeoutNs != Driver.FOREVER, startNs, leftNs);
        } else {
          Thread.yield();
          long turnNs = System.nanoTime() - nowNs;
          sharesCore = turnNs > SHORTEST_TURN_NS && turnNs < LONGEST_TURN_NS;
        }
        moved =
            !(parked && HeapReserve.holdsBack(true))
                && driver.tryToDrive(operation, moved ? spinNs : 0);
      }
      return true;
    } finally {
      if (parked && watch != null) {
        watch.stopWaiting();
      }
    }
  }

  /** As {@link Driver#awaitCondition}. */
  boolean awaitCondition(BooleanSupplier condition, long timeoutNs) {
    boolean interrupted = false;
    boolean holds;
    long startNs = System.nanoTime();
    while (true) {
      driver.requestService();
      boolean moved = driver.tryToDrive(null, 0);
      driver.enter();
      try {
        holds = condition.getAsBoolean();
      } finally {
        driver.leave();
      }
      long waitedNs = System.nanoTime() - startNs;
      if (holds || waitedNs > timeoutNs) {
        break;
      }
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(moved ? 0 : Math.min(waitedNs / 8, LONGEST_CONDITION_PAUSE_NS));
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return holds;
  }

  /** Parks, and in a long wait first lets the watch look for a deadlock. */
  private void rest(
      Operation operation, @Nullable WaitObserver watch, boolean timed, long startNs, long leftNs) {
    try {
      if (watch != null
          && System.nanoTime() - startNs >= watch.periodNs()
          && !HeapReserve.holdsBack(true)) {
        watch.look(operation, timed, startNs);
      }
      park(operation, watch == null ? leftNs : Math.min(leftNs, watch.periodNs()));
    } catch (OutOfMemoryError _) {
      // The operation still owns its buffer, so the wait must go on.
      LockSupport.parkNanos(ProgressThread.LONGEST_TICK_NS);
    }
  }

  private void park(Operation operation, long timeoutNs) {
    Thread caller = Thread.currentThread();
    Operation.Listener wake = _ -> LockSupport.unpark(caller);
    underLock(() -> operation.listen(wake));
    progress.countParkedCallers(1);
    progress.takeOver();
    if (!operation.isSettled()) {
      LockSupport.parkNanos(operation, timeoutNs);
    }
    progress.countParkedCallers(-1);
    underLock(() -> operation.unlisten(wake));
  }

  /** Does none of the endpoint's work, for which the heap may be too full. */
  private void underLock(Runnable action) {
    driver.enter();
    try {
      action.run();
    } finally {
      driver.unlock();
    }
  }
}
