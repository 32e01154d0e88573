package io.parley.internal.bulk;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** Bounds bytes under way. A message is admitted while any room is left, however large it is. */
final class Budget {
  /** A small message counts as this much, so that their calls do not flood Artery's queue. */
  private static final long LEAST_CHARGE = 512 * 1024;

  private final ReentrantLock lock = new ReentrantLock(true);
  private final Condition freed = lock.newCondition();
  private final long limit;
  private long used;

  Budget(long limit) {
    this.limit = limit;
  }

  /** Waits for room, and then takes so many bytes. */
  void take(long bytes) {
    lock.lock();
    try {
      while (used >= limit) {
        freed.awaitUninterruptibly();
      }
      used += Math.max(bytes, LEAST_CHARGE);
    } finally {
      lock.unlock();
    }
  }

  /** A message that was taken with one size has turned out to have another. */
  void correct(long taken, long actual) {
    change(Math.max(actual, LEAST_CHARGE) - Math.max(taken, LEAST_CHARGE));
  }

  void giveBack(long bytes) {
    change(-Math.max(bytes, LEAST_CHARGE));
  }

  private void change(long bytes) {
    lock.lock();
    try {
      used += bytes;
      freed.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
