package io.parley.testkit.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds ranks and links back until a timeout of the program fires. The others run until they can do
 * no more, and then the clock jumps, so the length of the timeout does not matter. With no timeout
 * to wait for, a stall ends there, and has only reordered events. It never fires a timeout of
 * Parley's own.
 */
final class Stalls {
  /** Ranks that poll or keep each other busy never come to rest. They get so many steps. */
  private static final int SETTLING_STEPS = 2_000;

  /** After so many shorter timeouts, such as heartbeats, the clock jumps to the one awaited. */
  private static final int MAX_SHORTER_TIMEOUTS = 200;

  private final Timeline timeline;
  private final Timers timers;
  private final History history;
  private final int ranks;
  private final boolean wanted;
  private final int[] waits;
  private final List<Stall> active = new ArrayList<>();

  /** One in so many operations, and one in so many waits with a timeout, begin a stall. */
  private int operationOdds;

  private int waitOdds;

  /** How many more may fire timeouts. A program that retries must get through in the end. */
  private int budget;

  private long movedAtStep;

  Stalls(Timeline timeline, Timers timers, History history, int ranks, boolean allowed) {
    this.timeline = timeline;
    this.timers = timers;
    this.history = history;
    this.ranks = ranks;
    this.waits = new int[ranks];
    Dice dice = Dice.keyed(timeline.seed, -1);
    this.wanted = allowed && ranks > 1 && dice.oneIn(2);
    this.operationOdds = dice.oneOf(2, 5, 12, 40, 200);
    this.waitOdds = dice.oneOf(1, 2, 3, 8, 40);
    this.budget = dice.oneOf(1, 2, 3, 6);
  }

  /** The rank has started to send to the peer, or to receive from it. A negative peer is any. */
  void atOperation(int rank, int peer, boolean sends) {
    timeline.countOperation(rank);
    var choice = new Choice(Choice.Kind.STALL_AT_OPERATION, rank, timeline.operationsOf(rank));
    if (wanted && consider(choice, operationOdds, peer, sends)) {
      // Ever rarer, so that a long run is not stalled throughout.
      operationOdds += 1 + operationOdds / 4;
    }
  }

  /** The rank has set a timeout for something that it needs of the peer. A negative peer is any. */
  void atTimedWait(int rank, int peer) {
    if (wanted
        && consider(
            new Choice(Choice.Kind.STALL_AT_WAIT, rank, waits[rank]++), waitOdds, peer, false)) {
      waitOdds += 1 + waitOdds / 4;
    }
  }

  boolean areHolding() {
    return !active.isEmpty();
  }

  /** If the tasks that are free have come to rest, fires a timeout or ends a stall, and says so. */
  boolean moveOnIfSettled() {
    if (timeline.nextNs() != Long.MAX_VALUE && timeline.steps() - movedAtStep < SETTLING_STEPS) {
      return false;
    }
    movedAtStep = timeline.steps();
    Stall stall = active.getFirst();
    List<Timeout> reachable = timers.ofPrograms();
    Timeout target = aim(stall, reachable);
    if (target == null) {
      end(stall);
      return true;
    }
    if (stall.timeouts++ == 0) {
      budget--;
    }
    do {
      timers.fireFirst();
    } while (stall.timeouts > MAX_SHORTER_TIMEOUTS && timers.isPending(target));
    if (!timers.isPending(target) && stall.rounds == 0 && !stall.lingers) {
      end(stall);
    }
    return true;
  }

  /** The timeout that the stall waits for, or null if it should end. */
  private @Nullable Timeout aim(Stall stall, List<Timeout> reachable) {
    if (stall.target == null || !reachable.contains(stall.target)) {
      List<Timeout> free =
          reachable.stream().filter(timer -> !timeline.isHeld(timer.task)).toList();
      stall.target =
          free.isEmpty() || stall.rounds-- == 0 ? null : free.get(stall.dice.below(free.size()));
    }
    return stall.target;
  }

  private boolean consider(Choice choice, int odds, int peer, boolean sends) {
    int rank = choice.rank();
    boolean atWait = choice.kind() == Choice.Kind.STALL_AT_WAIT;
    Dice dice = Dice.keyed(timeline.seed, atWait ? -2 : -3, rank, choice.index());
    int other = peer < 0 || peer == rank ? (rank + 1 + dice.below(ranks - 1)) % ranks : peer;
    int victim = atWait || dice.oneIn(3) ? other : rank;
    Stall stall =
        switch (dice.below(5)) {
          case 0, 1 -> new Stall(Stall.Kind.RANK, victim, victim, dice);
          case 2, 3 -> new Stall(Stall.Kind.LINK, sends ? rank : other, sends ? other : rank, dice);
          default -> new Stall(Stall.Kind.PARTITION, victim, victim, dice);
        };
    // The odds depend on earlier stalls, so they must not decide how often the dice are thrown.
    boolean wants = dice.below(Integer.MAX_VALUE) % odds == 0 && active.size() < budget;
    if (!timeline.choices.make(choice, wants, () -> "a stall of " + stall)) {
      return false;
    }
    movedAtStep = timeline.steps();
    active.add(stall);
    timeline.hold(stall);
    history.note(new Note(Note.Kind.STALL, stall.rank, stall.peer, stall + " stalls", null));
    return true;
  }

  private void end(Stall stall) {
    active.remove(stall);
    timeline.release(stall);
    history.note(new Note(Note.Kind.STALL, stall.rank, stall.peer, stall + " resumes", null));
  }
}
