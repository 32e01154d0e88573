package io.parley.internal.runtime;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A reentrant lock whose release is one plain store. Releasing a {@link ReentrantLock} takes a
 * fence, which waits until the frame that was just written has won its cache line from the peer.
 *
 * <p>The price is that a release wakes nobody. So the first thread in line polls, which is short: a
 * holder that only waits lets go as soon as the lock is wanted.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only shortens waits; nothing depends on it.
final class EndpointLock {
  private static final long FREE = 0;
  private static final int YIELDS = 1000;
  private static final long PAUSE_NS = 100_000;

  /** A thread's id, since storing a reference would pay the collector's write barrier. */
  private final AtomicLong holder = new AtomicLong(FREE);

  /** Held by the one thread that polls, while any others sleep. */
  private final ReentrantLock line = new ReentrantLock();

  private int extraHolds;

  void lock() {
    if (!tryLock()) {
      waitInLine();
    }
  }

  boolean tryLock() {
    long self = Thread.currentThread().threadId();
    long found = holder.compareAndExchangeAcquire(FREE, self);
    if (found == self) {
      extraHolds++;
    }
    return found == FREE || found == self;
  }

  void unlock() {
    if (extraHolds > 0) {
      extraHolds--;
    } else {
      holder.setRelease(FREE);
    }
  }

  boolean isLocked() {
    return holder.getOpaque() != FREE;
  }

  boolean isHeldByCurrentThread() {
    return holder.getOpaque() == Thread.currentThread().threadId();
  }

  boolean isWanted() {
    return line.isLocked();
  }

  private void waitInLine() {
    line.lock();
    try {
      for (long tries = 0; isLocked() || !tryLock(); tries++) {
        if (tries < YIELDS) {
          Thread.yield();
        } else {
          LockSupport.parkNanos(PAUSE_NS);
        }
      }
    } finally {
      line.unlock();
    }
  }
}
