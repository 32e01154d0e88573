package io.parley.testkit.internal;

import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The timeouts that are pending, in simulated time. */
final class Timers {
  /**
   * Without stalls, a timeout that is due still waits so many steps for the ranks to come to rest.
   */
  private static final int PATIENCE_STEPS = 20_000;

  /** A deadline beyond this never comes, which leaves the clock room to go on. */
  private static final long END_OF_TIME_NS = Long.MAX_VALUE / 4 * 3;

  private final Timeline timeline;
  private final History history;
  private final boolean mayCutIn;
  private final NavigableSet<Timeout> pending =
      new TreeSet<>(
          Comparator.<Timeout>comparingLong(timer -> timer.deadlineNs)
              .thenComparingLong(timer -> timer.order));
  private long count;

  Timers(Timeline timeline, History history, boolean mayCutIn) {
    this.history = history;
    this.timeline = timeline;
    this.mayCutIn = mayCutIn;
  }

  /** Returns null for a timeout that never ends. */
  @Nullable Timeout set(Task task, long timeoutNs, boolean isPrograms, Consumer<Timeout> action) {
    if (timeoutNs >= Math.min(Long.MAX_VALUE / 2, END_OF_TIME_NS - timeline.nowNs())) {
      return null;
    }
    var timer =
        new Timeout(
            task,
            timeline.nowNs() + Math.max(0, timeoutNs),
            isPrograms,
            count++,
            timeline.steps(),
            action);
    pending.add(timer);
    return timer;
  }

  void cancel(@Nullable Timeout timer) {
    if (timer != null) {
      pending.remove(timer);
    }
  }

  boolean isEmpty() {
    return pending.isEmpty();
  }

  boolean isPending(Timeout timer) {
    return pending.contains(timer);
  }

  /** Those that can fire before any of Parley's own would, earliest first. */
  List<Timeout> ofPrograms() {
    return pending.stream().takeWhile(timer -> timer.isPrograms).toList();
  }

  /** Fires the earliest if it comes before the next event, and returns whether it did. */
  boolean fireIfDue() {
    if (pending.isEmpty()) {
      return false;
    }
    Timeout first = pending.first();
    boolean due =
        first.deadlineNs < timeline.nextNs()
            && (mayCutIn
                || !first.isPrograms
                || timeline.isEmpty()
                || timeline.steps() - first.setAtStep > PATIENCE_STEPS);
    if (due) {
      fireFirst();
    }
    return due;
  }

  /** Moves the clock on to the earliest. */
  void fireFirst() {
    Timeout first = pending.removeFirst();
    first.firedAt = history.now();
    first.cutIn = !timeline.isEmpty();
    timeline.advanceTo(first.deadlineNs);
    first.action.accept(first);
  }
}
