package io.parley.testkit.internal;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A rank or some links that are held back. It tests whether a task is among them. */
final class Stall implements Predicate<Task> {
  enum Kind {
    RANK,
    /** The direction from the rank to the peer. */
    LINK,
    /** All the rank's links, while the rank itself runs. */
    PARTITION
  }

  final int rank;
  final int peer;
  final Dice dice;

  /** Whether it lasts until the others have done all that follows from its last timeout. */
  final boolean lingers;

  /** How many more timeouts it will wait for. */
  int rounds;

  /** The one that it waits for now. */
  @Nullable Timeout target;

  /** How many have fired while it waited. */
  int timeouts;

  private final Kind kind;

  Stall(Kind kind, int rank, int peer, Dice dice) {
    this.kind = kind;
    this.rank = rank;
    this.peer = kind == Kind.LINK ? peer : rank;
    this.dice = dice;
    this.lingers = dice.oneIn(2);
    this.rounds = dice.oneOf(1, 1, 1, 1, 2, 2, 3, 6);
  }

  @Override
  public boolean test(Task task) {
    return switch (kind) {
      case RANK -> task.rank == rank && task.peer == Task.RANK;
      case LINK -> task.rank == rank && task.peer == peer;
      case PARTITION -> task.peer >= 0 && (task.rank == rank) != (task.peer == rank);
    };
  }

  @Override
  public String toString() {
    return switch (kind) {
      case RANK -> "rank " + rank;
      case LINK -> "the link from rank " + rank + " to rank " + peer;
      case PARTITION -> "every link of rank " + rank;
    };
  }
}
