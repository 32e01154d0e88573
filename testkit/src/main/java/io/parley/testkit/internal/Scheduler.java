package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.match.Wildcard;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.runtime.CallSite;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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

  /** So many polls with no progress anywhere are a deadlock too. */
  private static final int MAX_IDLE_POLLS = 200_000;

  /** After so many, the ranks are taken to be waiting for the next timeout. */
  private static final int IDLE_POLLS_PER_TIMEOUT = 20_000;

  private static final long SLOWEST_POLL_NS = 50_000;
  private static final int STEPS_PER_TIMEOUT = 20;

  /** Decides what follows when a run cannot go on. */
  interface Referee {
    /** No event is left. Returns whether it has started any. */
    boolean onStandstill();

    /** The run has taken too many steps. */
    Problem describeLivelock();
  }

  private final Timeline timeline;
  private final Timers timers;
  private final Stalls stalls;
  private final History history;
  private final Referee referee;
  private final long maxSteps;
  private final List<Strand> strands = new ArrayList<>();

  private final CountDownLatch over = new CountDownLatch(1);
  private final AtomicLong turns = new AtomicLong();
  private volatile @Nullable Strand holder;
  private volatile boolean ended;
  private volatile @Nullable Problem problem;
  private @Nullable Strand resumed;
  private int unfinished;
  private long steps;
  private int idlePolls;

  Scheduler(
      Timeline timeline,
      Timers timers,
      Stalls stalls,
      History history,
      Referee referee,
      long maxSteps) {
    this.timeline = timeline;
    this.timers = timers;
    this.stalls = stalls;
    this.history = history;
    this.referee = referee;
    this.maxSteps = maxSteps;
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
      fail(Problem.unrepeatable("the simulation was interrupted"));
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

  void noteActivity() {
    idlePolls = 0;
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

  /** Lets others run first, since the caller has found nothing to do. */
  void poll() {
    Strand strand = current();
    idlePolls++;
    // Polls slow down, or a quick rank would use them all up before a slow one had done anything.
    long typicalNs = Math.max(strand.rank.thinkingNs, Math.min(10L * idlePolls, SLOWEST_POLL_NS));
    strand.rank.task.afterOthers(typicalNs, () -> resumed = strand);
    suspend(strand);
  }

  /** A wait of the program's: until the condition holds or the simulated time is up. Says which. */
  boolean await(BooleanSupplier condition, @Nullable Operation awaited, long timeoutNs) {
    return block(condition, awaited, timeoutNs, true);
  }

  /** As {@link #await}, for a wait of Parley's own. */
  boolean awaitInternally(BooleanSupplier condition, long timeoutNs) {
    return block(condition, null, timeoutNs, false);
  }

  /** Runs the callback at a timeout of the calling rank's, unless the future completes first. */
  void onTimeout(CompletableFuture<?> future, long timeoutNs, Runnable callback) {
    SimDriver rank = current().rank;
    CallSite site = history.here();
    Timeout timer =
        timers.set(
            rank.task,
            timeoutNs,
            true,
            fired ->
                rank.callBack(
                    () -> {
                      if (!future.isDone()) {
                        history.timedOut(fired, timeoutNs, site);
                        callback.run();
                      }
                    }));
    if (timer != null) {
      var _ = future.whenComplete((_, _) -> timers.cancel(timer));
      stalls.atTimedWait(rank.rank, Wildcard.ANY);
    }
  }

  private boolean block(
      BooleanSupplier condition, @Nullable Operation awaited, long timeoutNs, boolean isPrograms) {
    Strand strand = current();
    if (condition.getAsBoolean()) {
      return true;
    }
    strand.condition = condition;
    strand.awaited = awaited;
    Timeout timer = timers.set(strand.rank.task, timeoutNs, isPrograms, _ -> resumeSoon(strand));
    strand.timer = timer;
    if (timer != null && isPrograms) {
      List<PeerOperation> parts = awaited == null ? List.of() : awaited.awaited();
      stalls.atTimedWait(
          strand.rank.rank, parts.size() == 1 ? parts.getFirst().peer() : Wildcard.ANY);
    }
    suspend(strand);
    // A condition that woke the strand may have lapsed since, which is no timeout.
    if (timer == null || timer.firedAt == null || condition.getAsBoolean()) {
      return true;
    }
    if (isPrograms) {
      history.timedOut(timer, timeoutNs, history.here());
      // The exception and its stack cost as much real time as many steps do.
      steps += STEPS_PER_TIMEOUT;
    }
    return false;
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
      fail(Problem.thrown("rank " + strand.rank.rank + " threw " + failure, failure));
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
    timers.cancel(strand.timer);
    strand.timer = null;
    strand.condition = null;
    strand.awaited = null;
    strand.rank.task.soon(strand.rank.thinkingNs, () -> resumed = strand);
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
      fail(Problem.thrown("Parley's engine failed: " + bug, bug));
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
    if (stalls.areHolding()) {
      // Stalls are few and end, so what the others do meanwhile is no sign of a livelock.
      idlePolls = 0;
      if (stalls.moveOnIfSettled()) {
        return;
      }
    } else if (++steps > maxSteps) {
      fail(referee.describeLivelock());
      return;
    } else if (timeline.nextNs() == Long.MAX_VALUE && referee.onStandstill()) {
      return;
    } else if (idlePolls > (timers.isEmpty() ? MAX_IDLE_POLLS : IDLE_POLLS_PER_TIMEOUT)) {
      idlePolls = 0;
      if (timers.isEmpty()) {
        referee.onStandstill();
      } else {
        timers.fireFirst();
      }
      return;
    }
    if (!timers.fireIfDue()) {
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
            Problem.unrepeatable(
                ("rank %s is blocked outside Parley at %s; one simulated rank runs at a"
                        + " time, so ranks must wait only in Parley's calls")
                    .formatted(
                        strand.rank.rank, CallSite.of(strand.thread.getStackTrace()).place())));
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
