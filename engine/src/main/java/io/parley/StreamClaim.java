package io.parley;

import io.parley.internal.request.Operation;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One sink's or source's use of a tag. It lasts from materialization until nothing of its stream is
 * left, which can be after its stage has stopped. The claims on a tag form a queue, and only the
 * first may send or receive.
 *
 * <p>A claim behind a stream that is still running is refused, but not at once. Pekko can complete
 * a stream's result before the cancellation has travelled upstream to us, so the user may know of
 * an end that we have yet to hear of. Meanwhile the running stream is <i>contested</i> and does not
 * finish by itself, so a true overlap is refused however short that stream is.
 *
 * <p>Every event changes some state and then looks at all of it, so the order in which callbacks
 * run does not matter. Methods that a stage calls take {@link #lock}; the rest assume it.
 */
abstract sealed class StreamClaim permits StreamSender, StreamReceiver {
  /** A contest counts intervals, so that a pause of the whole JVM uses up only one of them. */
  private static final int CONTEST_INTERVALS = 40;

  private static final Duration INTERVAL = Duration.ofMillis(50);

  final StreamEnd end;
  final StreamEnd.Tag lock;
  final Runnable wakeStage;

  /** Whether the stage has begun to run, which it never does if materialization fails. */
  boolean started;

  /** The first thing that went wrong. */
  @Nullable Throwable cause;

  private final StreamEnd.Tags.Key key;
  private final AtomicBoolean wakeIsDue = new AtomicBoolean();
  private @Nullable StreamClaim ahead;
  private @Nullable StreamClaim behind;
  private boolean released;
  private boolean alarmSet;
  private boolean lastSent;

  StreamClaim(StreamEnd end, boolean writing, Runnable wakeStage) {
    this.wakeStage = wakeStage;
    this.end = end;
    this.key = new StreamEnd.Tags.Key(end.rank(), end.tag(), writing);
    this.lock = end.tags().enter(key);
  }

  /** Whether its stream has ended for the user, so that it is only clearing up. */
  abstract boolean isOver();

  /** Does whatever has become possible. */
  abstract void onWake();

  /** Joins the tag's queue. */
  final void enqueue() {
    ahead = lock.newest;
    lock.newest = this;
    if (ahead != null) {
      ahead.behind = this;
      ahead.wakeSoon();
      if (rival() != null) {
        onTimerThread(this::contest);
      }
    }
  }

  /** Leaves the tag's queue. */
  final void release() {
    released = true;
    if (behind != null) {
      behind.ahead = ahead;
      behind.wakeSoon();
    } else {
      lock.newest = ahead;
    }
    if (ahead != null) {
      ahead.behind = behind;
      ahead.wakeSoon();
    }
    ahead = null;
    behind = null;
    end.tags().leave(key);
  }

  final boolean isReleased() {
    return released;
  }

  final boolean isFirst() {
    return ahead == null;
  }

  final boolean isContested() {
    return behind != null;
  }

  /** The nearest claim ahead whose stream is still running. */
  final @Nullable StreamClaim rival() {
    StreamClaim other = ahead;
    while (other != null && other.isOver()) {
      other = other.ahead;
    }
    return other;
  }

  final @Nullable Throwable failure() {
    synchronized (lock) {
      return cause;
    }
  }

  /** Keeps only the first failure. Null changes nothing. */
  final void fail(@Nullable Throwable failure) {
    cause = cause == null ? failure : cause;
  }

  /** Starts the operation, and {@linkplain #watch watches} it. */
  final <T extends Operation> T start(T operation) {
    watch(end.endpoint().start(operation));
    return operation;
  }

  /** Wakes this claim when the operation ends, unless it has ended by the time this returns. */
  final void watch(Operation operation) {
    if (!operation.hasEnded()) {
      end.endpoint().run(() -> operation.listen(_ -> wakeSoon()));
      end.endpoint().driver().handOver();
    }
  }

  /** Sends this end's last message once. Returns false if it must be tried again when woken. */
  final boolean sendLast() {
    if (!lastSent) {
      lastSent = !end.mayRetry(end.endpoint().start(end.last(cause)));
      end.endpoint().driver().handOver();
      if (!lastSent) {
        wakeToRetry();
      }
    }
    return lastSent;
  }

  final void wakeToRetry() {
    wakeAfter(INTERVAL);
  }

  /** There is one alarm, so whoever is woken too early must ask again. */
  final void wakeAfter(Duration delay) {
    if (!alarmSet) {
      alarmSet = true;
      onTimerThread(
          () -> {
            LockSupport.parkNanos(delay.toNanos());
            synchronized (lock) {
              alarmSet = false;
              onWake();
            }
          });
    }
  }

  /** Needs no lock. One wake serves all the events that come before it runs. */
  final void wakeSoon() {
    if (wakeIsDue.getAndSet(true)) {
      return;
    }
    end.endpoint()
        .driver()
        .callBack(
            () -> {
              synchronized (lock) {
                // A swap, so that this thread sees what those who found it set had done.
                boolean _ = wakeIsDue.getAndSet(false);
                onWake();
              }
            });
  }

  private void contest() {
    for (int waited = 0; waited < CONTEST_INTERVALS; waited++) {
      LockSupport.parkNanos(INTERVAL.toNanos());
      synchronized (lock) {
        if (rival() == null) {
          return;
        }
      }
    }
    synchronized (lock) {
      for (StreamClaim rival = rival(); rival != null && !isOver(); rival = rival()) {
        // A stage that has not started by now never will, and must not keep the tag for ever.
        (rival.started ? this : rival).refuse();
      }
    }
  }

  private void refuse() {
    fail(
        new IllegalStateException(
            ("stream tag %d is busy: another %s rank %d is still running with it; wait until that"
                    + " stream has ended, or give each stream a tag of its own")
                .formatted(end.tag(), key.writing() ? "sink to" : "source from", end.rank())));
    onWake();
  }

  private static void onTimerThread(Runnable task) {
    Thread.ofVirtual().name("parley-stream-timer").start(task);
  }
}
