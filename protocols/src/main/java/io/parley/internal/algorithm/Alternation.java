package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Schedule;

/**
 * A running result that is being sent while the next is written. It alternates between the result
 * buffer and scratch memory, so that the last of a known number of steps lands in the former.
 */
final class Alternation {
  private final Schedule schedule;
  private final Layout into;
  private final Layout spare;
  private Layout current;
  private int stepsLeft;

  Alternation(Schedule schedule, Layout data, Layout into, int steps) {
    this.schedule = schedule;
    this.into = into;
    this.stepsLeft = steps;
    boolean firstOverwrites = data == into && steps % 2 == 1;
    this.spare = steps > 1 || firstOverwrites ? schedule.scratch(data.bytes()) : into;
    this.current = steps == 0 ? into : firstOverwrites ? spare : data;
    schedule.copy(data, current);
  }

  Layout current() {
    return current;
  }

  /** Takes one step, which ends the round. */
  void combineWith(int rank) {
    Layout next = stepsLeft-- % 2 == 1 ? into : spare;
    schedule.combine(rank, current, next);
    schedule.endRound();
    current = next;
  }
}
