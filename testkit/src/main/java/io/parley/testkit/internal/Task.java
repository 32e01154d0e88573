package io.parley.testkit.internal;

/**
 * Something that has events of its own: a rank, one direction of a link, the news for a rank, or
 * its remote memory. It has its own dice, which start afresh at each operation of its rank, so that
 * leaving a choice out of a run disturbs little else.
 */
final class Task {
  // What a task that is no link has in place of a peer.
  static final int RANK = -1;
  static final int NEWS = -2;
  static final int MEMORY = -3;
  static final int DIALLING = -4;

  /** Priorities are drawn below this. The lowest number runs first. */
  static final int PRIORITIES = 1 << 20;

  private static final long CALM_DELAY_NS = 200;

  /** So many of a rank's first operations each have a timing of their own. */
  private static final int SINGLE_OPERATIONS = 8;

  final int rank;
  final int peer;

  /** For what stays the same throughout the run. */
  final Dice traits;

  private final Timeline timeline;
  private final int firstPriority;
  private Dice dice;
  private int operation = -1;
  private boolean calm;
  private int priority;
  private int droppedTo;

  Task(Timeline timeline, int rank, int peer) {
    this.timeline = timeline;
    this.rank = rank;
    this.peer = peer;
    this.traits = Dice.keyed(timeline.seed, rank, peer);
    this.dice = traits;
    this.firstPriority = 1 + traits.below(PRIORITIES - 1);
  }

  /** Another task of the same rank. */
  Task sibling(int otherPeer) {
    return new Task(timeline, rank, otherPeer);
  }

  void soon(long typicalNs, Runnable action) {
    long delayNs = delayNs(typicalNs);
    timeline.add(this, droppedTo > 0 ? droppedTo : calm ? 0 : priority, delayNs, action);
  }

  /** As {@link #soon}, but whatever its priority it lets the others go first. */
  void afterOthers(long typicalNs, Runnable action) {
    timeline.add(this, Integer.MAX_VALUE, delayNs(typicalNs), action);
  }

  void dropTo(int lowest) {
    droppedTo = lowest;
  }

  /** Whether its present timing has been left out of the run. */
  boolean isCalm() {
    catchUp();
    return calm;
  }

  /** Never, while it is calm. */
  boolean oneIn(int chances) {
    return !isCalm() && dice.oneIn(chances);
  }

  /** 0, while it is calm. */
  int below(int bound) {
    return isCalm() ? 0 : dice.below(bound);
  }

  private long delayNs(long typicalNs) {
    return isCalm() ? CALM_DELAY_NS : dice.delayNs(typicalNs);
  }

  private void catchUp() {
    int latest = timeline.operationsOf(rank);
    if (operation != latest) {
      operation = latest;
      dice = Dice.keyed(timeline.seed, rank, peer, latest);
      priority =
          timeline.strategy == Strategy.SHUFFLED ? 1 + dice.below(PRIORITIES - 1) : firstPriority;
      // Later operations share a choice with ever more others, so a long run has few to reduce.
      int span = latest < SINGLE_OPERATIONS ? latest : Integer.highestOneBit(latest);
      calm =
          !timeline.choices.make(
              new Choice(Choice.Kind.TIMING, rank, span), true, () -> "the timing of rank " + rank);
    }
  }
}
