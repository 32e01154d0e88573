package io.parley.testkit.internal;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A timeout that has been set, in simulated time. */
final class Timeout {
  final Task task;
  final long deadlineNs;

  /** False for those of Parley, such as the one for closing. */
  final boolean isPrograms;

  final long order;
  final long setAtStep;
  final Consumer<Timeout> action;

  /** Whether it fired while something was held back or still on its way. */
  boolean cutIn;

  History.@Nullable Moment firedAt;

  Timeout(
      Task task,
      long deadlineNs,
      boolean isPrograms,
      long order,
      long setAtStep,
      Consumer<Timeout> action) {
    this.task = task;
    this.deadlineNs = deadlineNs;
    this.isPrograms = isPrograms;
    this.order = order;
    this.setAtStep = setAtStep;
    this.action = action;
  }
}
