package io.parley.testkit.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/** The simulated clock, and the events that are due, in the order that the strategy gives them. */
public final class Timeline {
  /** Priorities rule for so many steps at a time, and then pause, so that no task starves. */
  private static final int UNFAIR_STEPS = 2048;

  private static final int FAIR_STEPS = 1024;

  private record Event(Task task, int priority, long timeNs, long order, Runnable action)
      implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      if (priority != other.priority) {
        return Integer.compare(priority, other.priority);
      }
      return timeNs != other.timeNs
          ? Long.compare(timeNs, other.timeNs)
          : Long.compare(order, other.order);
    }
  }

  final long seed;
  final Strategy strategy;
  final Choices choices;

  /** For setting the run up, and for faults. Timing comes from each task's own. */
  final Dice dice;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final PriorityQueue<Event> alarms = new PriorityQueue<>();
  private final List<Predicate<Task>> holds = new ArrayList<>();
  private final List<Event> held = new ArrayList<>();
  private final BitSet priorityDrops = new BitSet();
  private int[] operations = new int[0];
  private long nowNs;
  private long scheduled;
  private long steps;
  private long hash;

  public Timeline(long seed) {
    this(seed, Strategy.UNIFORM, new Choices(null));
  }

  Timeline(long seed, Strategy strategy, Choices choices) {
    this.seed = seed;
    this.strategy = strategy;
    this.choices = choices;
    this.dice = new Dice(seed);
    if (strategy == Strategy.PCT) {
      // The length of the run is not known yet, so the seed guesses it.
      int length = dice.oneOf(128, 512, UNFAIR_STEPS, 8 * UNFAIR_STEPS);
      for (int drops = dice.below(4); drops > 0; drops--) {
        priorityDrops.set(dice.below(length));
      }
    }
  }

  /** Runs the next event, and returns whether there was one. */
  public boolean step() {
    long dueNs = nextNs();
    if (dueNs == Long.MAX_VALUE) {
      return false;
    }
    Event event =
        !alarms.isEmpty() && alarms.element().timeNs == dueNs ? alarms.remove() : events.remove();
    advanceTo(dueNs);
    record(event.timeNs ^ (event.order << 32));
    steps++;
    if (strategy != Strategy.UNIFORM) {
      revisePriorities(event.task);
    }
    event.action.run();
    return true;
  }

  long nowNs() {
    return nowNs;
  }

  long steps() {
    return steps;
  }

  /** When the next event is due; {@link Long#MAX_VALUE} if there is none, or all are held. */
  long nextNs() {
    while (!events.isEmpty() && isHeld(events.element().task)) {
      held.add(events.remove());
    }
    long alarmNs = alarms.isEmpty() ? Long.MAX_VALUE : alarms.element().timeNs;
    if (events.isEmpty()) {
      return alarmNs;
    }
    // Priorities ignore delays. The clock then starts slowly, so that waiting for a turn takes
    // little time.
    return Math.min(
        alarmNs,
        strategy == Strategy.UNIFORM
            ? events.element().timeNs
            : nowNs + Math.min(1_000, 20 + steps / 100));
  }

  void advanceTo(long timeNs) {
    nowNs = Math.max(nowNs, timeNs);
  }

  void add(Task task, int priority, long delayNs, Runnable action) {
    boolean fair =
        strategy == Strategy.UNIFORM || steps % (UNFAIR_STEPS + FAIR_STEPS) >= UNFAIR_STEPS;
    // By priority the clock does not follow the delays, so equals take turns.
    long timeNs = strategy == Strategy.UNIFORM ? nowNs + delayNs : nowNs;
    events.add(new Event(task, fair ? 0 : priority, timeNs, scheduled++, action));
  }

  /** An event that waits for the clock, whatever the priorities and holds. */
  void setAlarm(Task task, long delayNs, Runnable action) {
    alarms.add(new Event(task, 0, nowNs + delayNs, scheduled++, action));
  }

  /** The events of these tasks wait until {@link #release}. */
  void hold(Predicate<Task> tasks) {
    holds.add(tasks);
  }

  void release(Predicate<Task> tasks) {
    holds.remove(tasks);
    events.addAll(held);
    held.clear();
  }

  boolean isHeld(Task task) {
    for (int i = 0; i < holds.size(); i++) {
      if (holds.get(i).test(task)) {
        return true;
      }
    }
    return false;
  }

  /** Whether no event is left, held or not. */
  boolean isEmpty() {
    return events.isEmpty() && alarms.isEmpty() && held.isEmpty();
  }

  /** Counts a send, receive or collective that the rank has started. */
  void countOperation(int rank) {
    if (rank >= operations.length) {
      operations = Arrays.copyOf(operations, 2 * rank + 1);
    }
    operations[rank]++;
  }

  int operationsOf(int rank) {
    return rank < operations.length ? operations[rank] : 0;
  }

  void record(long value) {
    hash = Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29);
  }

  long hash() {
    return hash;
  }

  private void revisePriorities(Task running) {
    if (steps < priorityDrops.length()
        && priorityDrops.get((int) steps)
        && choices.make(
            new Choice(Choice.Kind.PRIORITY_DROP, 0, (int) steps),
            true,
            () -> "the timing of rank " + running.rank)) {
      running.dropTo(Task.PRIORITIES + (int) steps);
    }
    if (steps % (UNFAIR_STEPS + FAIR_STEPS) == UNFAIR_STEPS) {
      List<Event> waiting = List.copyOf(events);
      events.clear();
      waiting.forEach(
          event -> events.add(new Event(event.task, 0, event.timeNs, event.order, event.action)));
    }
  }
}
