package io.parley.testkit.internal;

import java.util.PriorityQueue;
import java.util.SplittableRandom;

/** The simulated clock, the events that are due, and the run's one source of chance. */
public final class Timeline {
  private record Event(long timeNs, long order, Runnable action) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          (a, b) ->
              a.timeNs != b.timeNs
                  ? Long.compare(a.timeNs, b.timeNs)
                  : Long.compare(a.order, b.order));
  private final SplittableRandom random;
  private long nowNs;
  private long scheduled;
  private long hash;

  public Timeline(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /** Runs the earliest event, and returns whether there was one. */
  public boolean step() {
    Event event = events.poll();
    if (event == null) {
      return false;
    }
    nowNs = Math.max(nowNs, event.timeNs);
    record(event.timeNs ^ (event.order << 32));
    event.action.run();
    return true;
  }

  long nowNs() {
    return nowNs;
  }

  /** When the earliest event is due; {@link Long#MAX_VALUE} if there is none. */
  long nextNs() {
    return events.isEmpty() ? Long.MAX_VALUE : events.element().timeNs;
  }

  void advanceTo(long timeNs) {
    nowNs = Math.max(nowNs, timeNs);
  }

  /** Usually within {@code typicalNs}, and now and then much later: races live in the tail. */
  void soon(long typicalNs, Runnable action) {
    long delayNs = 1 + random.nextLong(oneIn(16) ? 30 * typicalNs : typicalNs);
    events.add(new Event(nowNs + delayNs, scheduled++, action));
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** From 1 to 2 to the power given, with every order of magnitude as likely as another. */
  int anyScale(int maxPower) {
    return 1 + random.nextInt(1 << random.nextInt(maxPower + 1));
  }

  int oneOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  void record(long value) {
    hash = Long.rotateLeft((hash ^ value) * 0x9E3779B97F4A7C15L, 29);
  }

  long hash() {
    return hash;
  }
}
