package io.parley.internal.runtime;

import io.parley.internal.util.Threads;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends on the bytes of a burst whose caller has gone on to other work. Its thread starts at the
 * first burst, and looks often only while bursts keep coming, so they need not wake it.
 */
final class BurstFlusher {
  /** The kernel adds up to 50 µs, so held bytes leave within about twice this. */
  private static final long PERIOD_NS = 50_000;

  private static final int LOOKS_AFTER_A_HOLD = 16;

  private final Thread thread;
  private final Runnable endBurst;
  private final AtomicInteger looksLeft = new AtomicInteger();
  private volatile boolean stopped;
  private boolean started;

  BurstFlusher(String name, Runnable endBurst) {
    this.thread = Thread.ofPlatform().name(name).daemon().unstarted(this::run);
    this.endBurst = endBurst;
  }

  /** Under the endpoint's lock: bytes are now being held back. */
  void noteHold() {
    boolean resting = looksLeft.getAndSet(LOOKS_AFTER_A_HOLD) == 0;
    if (!started) {
      started = true;
      thread.start();
    } else if (resting) {
      LockSupport.unpark(thread);
    }
  }

  /** After the endpoint's last call. */
  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
    if (thread.isAlive()) {
      Threads.joinUninterruptibly(thread);
    }
  }

  private void run() {
    while (!stopped) {
      Thread.interrupted(); // A stray interrupt would turn every sleep into a spin.
      if (looksLeft.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
        LockSupport.park();
      } else {
        LockSupport.parkNanos(PERIOD_NS);
        endBurst.run();
      }
    }
  }
}
