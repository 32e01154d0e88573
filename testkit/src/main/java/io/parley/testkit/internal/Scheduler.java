package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.request.Operation;
import io.parley.internal.runtime.CallSite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes the baton. A strand that must wait runs the timeline's events itself, until one of them
 * resumes a strand, so threads switch only when another rank's own code is due.
 */
final class Scheduler {
  /** How long the baton's holder may be blocked, in real time, outside Parley. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration GLANCE = Duration.ofMillis(100);

  private final Timeline timeline;
  private final BooleanSupplier onStandstill;
  private final List<Strand> strands = new ArrayList<>();
  private final List<Strand> timed = new ArrayList<>();
  private final CountDownLatch over = new CountDownLatch(1);
  private final AtomicLong turns = new AtomicLong();
  private volatile @Nullable Strand holder;
  private volatile boolean ended;
  private volatile @Nullable Problem problem;
  private @Nullable Strand resumed;
  private int unfinished;

  /** {@code onStandstill} runs when no event is left, and says whether it has started any. */
  Scheduler(Timeline timeline, BooleanSupplier onStandstill) {
    this.timeline = timeline;
    this.onStandstill = onStandstill;
  }

  Strand spawn(SimDriver rank, String name, Runnable code) {
    var strand = new Strand(rank, name, self -> live(self, code));
    strands.add(strand);
    unfinished++;
    resumeSoon(strand);
    return strand;
  }

  /** Runs until every strand has finished or there is a problem, which is returned. */
  @Nullable Problem run() {
    passBaton();
    boolean interrupted = false;
    try {
      watch();
    } catch (InterruptedException _) {
      interrupted = true;
      fail(new Problem("the simulation was interrupted", null));
    }
    for (Strand strand : List.copyOf(strands)) {
      stop(strand.thread);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return problem;
  }

  /** Ends the run. The first problem stands. */
  void fail(Problem found) {
    if (!ended) {
      problem = found;
      end();
    }
  }

  boolean hasEnded() {
    return ended;
  }

  boolean hasTimers() {
    return !timed.isEmpty();
  }

  /** The calling strand, which must have the baton and belong to a live rank. */
  Strand current() {
    Strand strand = holder;
    if (ended || (strand != null && strand.rank.isKilled())) {
      throw new Strand.Stopped();
    }
    if (strand == null || strand.thread != Thread.currentThread()) {
      throw new IllegalStateException(
          "a simulated rank cannot call Parley from a thread of its own; use requests, or test it"
              + " with real ranks");
    }
    return strand;
  }

  /** Lets others run. */
  void pause() {
    Strand strand = current();
    resumeSoon(strand);
    suspend(strand);
  }

  /** Waits until the condition holds or the simulated time is up, and says which. */
  boolean block(BooleanSupplier condition, @Nullable Operation awaited, long timeoutNs) {
    Strand strand = current();
    if (!condition.getAsBoolean()) {
      strand.condition = condition;
      strand.awaited = awaited;
      if (timeoutNs < Long.MAX_VALUE / 2) {
        strand.deadlineNs = timeline.nowNs() + timeoutNs;
        timed.add(strand);
      }
      suspend(strand);
    }
    return condition.getAsBoolean();
  }

  /** Resumes the strand if it waits for something that has happened. */
  void check(Strand strand) {
    if (strand.condition != null && (strand.rank.isKilled() || strand.condition.getAsBoolean())) {
      resumeSoon(strand);
    }
  }

  private void live(Strand strand, Runnable code) {
    try {
      current();
      code.run();
    } catch (Strand.Stopped _) {
      // Its rank was killed, or the run is over.
    } catch (RuntimeException | Error failure) {
      fail(new Problem("rank " + strand.rank.rank + " threw " + failure, failure));
    }
    if (!ended) {
      strand.rank.finished(strand);
      if (--unfinished == 0) {
        end();
      }
      passBaton();
    }
  }

  private void resumeSoon(Strand strand) {
    if (strand.deadlineNs != Long.MAX_VALUE) {
      strand.deadlineNs = Long.MAX_VALUE;
      timed.remove(strand);
    }
    strand.condition = null;
    strand.awaited = null;
    timeline.soon(strand.rank.thinkingNs, () -> resumed = strand);
  }

  private void suspend(Strand strand) {
    strand.rank.checkStrands();
    passBaton();
    boolean interrupted = false;
    while (holder != strand && !ended) {
      LockSupport.park();
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      strand.thread.interrupt();
    }
    current();
  }

  private void passBaton() {
    resumed = null;
    try {
      while (resumed == null && !ended) {
        turns.setOpaque(turns.getPlain() + 1);
        step();
      }
    } catch (RuntimeException | Error bug) {
      fail(new Problem("Parley's engine failed: " + bug, bug));
    }
    Strand next = resumed;
    if (next != null && !ended) {
      boolean unstarted = next.thread.getState() == Thread.State.NEW;
      holder = next;
      if (unstarted) {
        next.thread.start();
      } else if (next.thread != Thread.currentThread()) {
        LockSupport.unpark(next.thread);
      }
    }
  }

  private void step() {
    if (timeline.nextNs() == Long.MAX_VALUE && onStandstill.getAsBoolean()) {
      return;
    }
    Strand first =
        timed.isEmpty()
            ? null
            : Collections.min(timed, Comparator.comparingLong(strand -> strand.deadlineNs));
    if (first != null && first.deadlineNs < timeline.nextNs()) {
      timeline.advanceTo(first.deadlineNs);
      resumeSoon(first);
    } else {
      timeline.step();
    }
  }

  private void end() {
    ended = true;
    over.countDown();
  }

  private void watch() throws InterruptedException {
    long seen = -1;
    Duration stuck = Duration.ZERO;
    while (!over.await(GLANCE.toNanos(), TimeUnit.NANOSECONDS)) {
      Strand strand = requireNonNull(holder);
      Thread.State state = strand.thread.getState();
      boolean waiting = state == Thread.State.WAITING || state == Thread.State.BLOCKED;
      stuck = waiting && turns.getOpaque() == seen ? stuck.plus(GLANCE) : Duration.ZERO;
      seen = turns.getOpaque();
      if (stuck.compareTo(PATIENCE) > 0) {
        fail(
            new Problem(
                ("rank %s is blocked outside Parley at %s; one simulated rank runs at a"
                        + " time, so ranks must wait only in Parley's calls")
                    .formatted(
                        strand.rank.rank, CallSite.of(strand.thread.getStackTrace()).place()),
                null));
      }
    }
  }

  /** One at a time, so that even their finally blocks do not run at once. */
  private static void stop(Thread thread) {
    if (thread.isAlive()) {
      LockSupport.unpark(thread);
      try {
        if (!thread.join(Duration.ofSeconds(1))) {
          thread.interrupt();
          thread.join(PATIENCE);
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
