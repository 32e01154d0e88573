package io.parley.internal.runtime;

import io.parley.internal.link.Doorbell;
import io.parley.internal.util.Threads;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Drives an endpoint whenever no caller has for a moment, so that transfers advance while the
 * application computes. When idle, it sleeps on the doorbell.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only shortens waits; nothing depends on it.
final class ProgressThread {
  /** How often it looks whether callers are still driving. */
  private static final long TICK_NS = 1_000_000;

  /** Each look takes a driving caller's core for a moment, so they then grow this far apart. */
  static final long LONGEST_TICK_NS = 4 * TICK_NS;

  /** How long it stays awake after the last thing that moved. */
  private static final long AWAKE_NS = 50_000;

  /**
   * How long it works before it offers its core. The kernel would let it keep the application's
   * actors waiting for milliseconds.
   */
  private static final long TURN_NS = 300_000;

  private static final long FIRST_SLEEP_NS = 50_000;
  private static final long LONGEST_SLEEP_NS = 100_000_000;

  private final ThreadDriver driver;
  private final Doorbell doorbell;
  private final Thread thread;

  /** Set by a caller that has driven, and cleared at each look. */
  private final AtomicBoolean callerActive = new AtomicBoolean();

  private final AtomicInteger parkedCallers = new AtomicInteger();
  private volatile boolean asleep;
  private volatile boolean stopped;

  ProgressThread(String name, ThreadDriver driver, Doorbell doorbell) {
    this.driver = driver;
    this.doorbell = doorbell;
    this.thread = Thread.ofPlatform().name(name).daemon().unstarted(this::outlastFullHeaps);
  }

  void start() {
    // The first sleep initialises classes, which a full heap would leave unusable for good.
    boolean _ = doorbell.sleep(1);
    thread.start();
  }

  void stop() {
    stopped = true;
    doorbell.ring();
    LockSupport.unpark(thread);
    Threads.joinUninterruptibly(thread);
  }

  boolean isCurrentThread() {
    return Thread.currentThread() == thread;
  }

  /**
   * Under the lock: the current thread has done the endpoint's work. This thread leaves some for
   * the next caller whenever it needs to hear of one.
   */
  void noteDriver() {
    if (isCurrentThread()) {
      return;
    }
    if (!callerActive.getOpaque()) {
      callerActive.setOpaque(true);
    }
    // Awake, it will finish what this caller leaves behind.
    if (asleep) {
      asleep = false;
      doorbell.ring();
    }
  }

  /** No caller is about to drive, so it should not wait for its next look. */
  void takeOver() {
    callerActive.set(false);
    LockSupport.unpark(thread);
  }

  void countParkedCallers(int change) {
    parkedCallers.addAndGet(change);
  }

  boolean hasParkedCallers() {
    return parkedCallers.get() > 0;
  }

  private void outlastFullHeaps() {
    while (!stopped) {
      try {
        run();
      } catch (OutOfMemoryError _) {
        // It struck in sleeping, or the driver has taken it as the rank's failure.
        driver.requestService();
        LockSupport.parkNanos(LONGEST_TICK_NS);
      }
    }
  }

  private void run() {
    long busyNs = System.nanoTime();
    long turnBeganNs = busyNs;
    long tickNs = TICK_NS;
    long sleepNs = FIRST_SLEEP_NS;
    while (!stopped) {
      Thread.interrupted(); // A stray interrupt would turn every sleep into a spin.
      if (HeapReserve.holdsBack(hasParkedCallers())
          || callerActive.getAndSet(false)
          || !driver.tryLock()) {
        driver.requestService();
        tickNs = Math.clamp(driver.isLocked() ? 2 * tickNs : tickNs / 2, TICK_NS, LONGEST_TICK_NS);
        LockSupport.parkNanos(tickNs);
        continue;
      }
      tickNs = TICK_NS;
      boolean sleepy = System.nanoTime() - busyNs > AWAKE_NS;
      boolean moved;
      try {
        if (sleepy) {
          doorbell.arm();
          driver.requestService();
        }
        moved = driver.driveOnce();
        asleep = sleepy && !moved;
        sleepNs = Math.min(sleepNs, driver.needsPolling() ? TICK_NS : LONGEST_SLEEP_NS);
        driver.noteWork();
      } finally {
        driver.unlock();
      }
      if (moved) {
        busyNs = System.nanoTime();
        sleepNs = FIRST_SLEEP_NS;
        if (busyNs - turnBeganNs < TURN_NS) {
          continue;
        }
        Thread.yield();
      } else if (sleepy && !stopped) {
        sleepNs = doorbell.sleep(sleepNs) ? FIRST_SLEEP_NS : 4 * sleepNs;
        asleep = false;
      } else {
        Thread.yield();
      }
      turnBeganNs = System.nanoTime();
    }
  }
}
