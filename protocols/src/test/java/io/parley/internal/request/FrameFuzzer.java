package io.parley.internal.request;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.group.Failure;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A fuzz target. Two real messengers exchange messages by every protocol, while the input decides
 * which of their frames are spoilt, dropped, repeated or invented. Whatever arrives, no engine may
 * crash, write outside a receive's layout, or hold much more memory than it was sent.
 */
public final class FrameFuzzer {
  static final int EAGER_LIMIT = 2500;
  static final long CREDIT_BYTES = 8L * EAGER_LIMIT;
  private static final long MOST_HELD_BYTES = 16 << 20;
  private static final int[] SIZES = {0, 40, 1000, EAGER_LIMIT, 3000, 20_000};
  private static final int QUIET_STEPS = 4;
  private static final int MOST_STEPS = 20_000;

  /** Each input leaves actors behind, which only the end of their system frees. */
  private static final int INPUTS_PER_SYSTEM = 2000;

  private static ManualActors sharedActors;
  private static long inputs;

  final List<GuardedRank> ranks;
  private final ManualActors actors;
  private final FrameMutator mutator;

  FrameFuzzer(ManualActors actors, byte[] input) {
    this.actors = actors;
    mutator = new FrameMutator(input);
    boolean shortcut = mutator.choose(2) == 0;
    Tuning.Rendezvous rendezvous = mutator.oneOf(Tuning.Rendezvous.values());
    var tuning =
        new Tuning(
            EAGER_LIMIT,
            EAGER_LIMIT,
            CREDIT_BYTES,
            shortcut,
            /* maxRequests= */ 100,
            rendezvous,
            /* crowded= */ false,
            Tuning.Collectives.using(Tuning.Algorithms.AUTO));
    var table = new CheckingMemory.Table();
    ranks =
        List.of(
            new GuardedRank(0, tuning, new CheckingMemory(table), actors),
            new GuardedRank(1, tuning, new CheckingMemory(table), actors));
  }

  /** Jazzer's way in. */
  public static void fuzzerTestOneInput(byte[] input) {
    if (inputs++ % INPUTS_PER_SYSTEM == 0) {
      if (sharedActors != null) {
        sharedActors.close();
      }
      sharedActors = new ManualActors();
    }
    new FrameFuzzer(sharedActors, input).run();
  }

  /** Returns how many requests succeeded. */
  long run() {
    for (int tag = mutator.choose(6); tag >= 0; tag--) {
      startMessage(tag);
    }
    for (int step = 0; step < MOST_STEPS / 2 && mutator.hasChoices(); step++) {
      int from = mutator.choose(2);
      interfere(ranks.get(from), ranks.get(1 - from));
      step();
    }
    settle();
    long succeeded =
        ranks.stream()
            .flatMap(rank -> rank.requests.stream())
            .filter(request -> request.hasEnded() && request.failure() == null)
            .count();
    ranks.forEach(rank -> rank.messenger.shutdown.terminate(Failure.CANCELLED));
    settle();
    ranks.forEach(GuardedRank::checkAllReturned);
    return succeeded;
  }

  void step() {
    for (GuardedRank rank : ranks) {
      rank.messenger.poll();
      actors.run();
      rank.checkAlive();
      if (rank.messenger.counters.unexpectedBytes > MOST_HELD_BYTES) {
        throw new AssertionError(
            "a few frames made a rank allocate "
                + rank.messenger.counters.unexpectedBytes
                + " bytes");
      }
    }
  }

  private void startMessage(int tag) {
    int from = mutator.choose(2);
    int bytes = SIZES[mutator.choose(SIZES.length)];
    ranks.get(from).send(bytes, tag, mutator.choose(4) == 3);
    // One in eight stays unexpected, and one in eight is truncated.
    int fate = mutator.choose(8);
    if (fate < 7) {
      ranks.get(1 - from).receive(fate == 6 ? bytes / 2 : bytes, tag, fate % 2 == 1);
    }
  }

  /** Mostly honest, since one malformed frame ends the conversation. */
  private void interfere(GuardedRank from, GuardedRank to) {
    int action = mutator.choose(64);
    switch (action) {
      case 63 -> deliver(to, mutator.arbitraryBytes());
      case 62, 61, 60 -> deliver(to, mutator.invent());
      case 59 -> startMessage(mutator.choose(8));
      case 58 -> {
        if (!from.requests.isEmpty()) {
          from.requests.get(mutator.choose(from.requests.size())).cancel();
        }
      }
      default -> {
        if (!from.outgoing.isEmpty()) {
          carry(from.outgoing.remove().toArray(JAVA_BYTE), to, action);
        }
      }
    }
  }

  private void carry(byte[] frame, GuardedRank to, int action) {
    switch (action) {
      case 57 -> {} // Dropped.
      case 56, 55 -> {
        deliver(to, frame.clone());
        deliver(to, action == 56 ? frame : mutator.withFieldChanged(frame));
      }
      case 54, 53 -> deliver(to, mutator.withByteChanged(frame));
      case 52, 51, 50, 49, 48 -> deliver(to, mutator.withFieldChanged(frame));
      default -> deliver(to, frame);
    }
  }

  private static void deliver(GuardedRank to, byte[] frame) {
    to.incoming.add(MemorySegment.ofArray(frame));
  }

  /** Carries frames honestly until nothing moves. */
  private void settle() {
    for (int quiet = 0, steps = 0; quiet < QUIET_STEPS; steps++) {
      if (steps == MOST_STEPS) {
        throw new AssertionError("the ranks never come to rest");
      }
      long before = activity();
      for (int from = 0; from < 2; from++) {
        ranks.get(1 - from).incoming.addAll(ranks.get(from).outgoing);
        ranks.get(from).outgoing.clear();
      }
      step();
      quiet = activity() == before ? quiet + 1 : 0;
    }
  }

  private long activity() {
    return ranks.get(0).messenger.activity() + ranks.get(1).messenger.activity();
  }
}
