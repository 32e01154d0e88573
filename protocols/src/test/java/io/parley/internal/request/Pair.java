package io.parley.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A sender and a receiver that move only when told to. Closing it checks that nothing leaked. */
final class Pair implements AutoCloseable {
  /** The eager limit: several packets. */
  static final int E = 4096;

  private static final int QUIET_STEPS = 10;

  final ScriptedRank sender;
  final ScriptedRank receiver;
  private final ManualActors actors;

  Pair(ManualActors actors, boolean shortcut, Tuning.Rendezvous rendezvous) {
    this.actors = actors;
    var tuning =
        new Tuning(
            E,
            E,
            16L * E,
            shortcut,
            /* maxRequests= */ 1000,
            rendezvous,
            /* crowded= */ false,
            Tuning.Collectives.using(Tuning.Algorithms.AUTO));
    var forth = new ArrayDeque<MemorySegment>();
    var back = new ArrayDeque<MemorySegment>();
    var registered = new ArrayList<MemorySegment>();
    sender =
        new ScriptedRank(
            0,
            tuning,
            new ScriptedLink(back, forth),
            new ScriptedMemory(registered),
            actors.spawnRoot());
    receiver =
        new ScriptedRank(
            1,
            tuning,
            new ScriptedLink(forth, back),
            new ScriptedMemory(registered),
            actors.spawnRoot());
  }

  /** Bytes that depend on the seed and never repeat, so that a misplaced piece shows. */
  static byte[] pattern(int bytes, int seed) {
    var array = new byte[bytes];
    new SplittableRandom(seed).nextBytes(array);
    return array;
  }

  static void assertSucceeded(Operation... operations) {
    for (Operation operation : operations) {
      assertThat(operation.hasEnded()).as("%s has ended", operation.describe()).isTrue();
      assertThat(operation.failure()).as(operation.describe()).isNull();
    }
  }

  static void assertFailed(Operation operation, Failure.Kind kind, String cause) {
    assertThat(operation.hasEnded()).as("%s has ended", operation.describe()).isTrue();
    assertThat(operation.failure()).as(operation.describe()).isNotNull();
    assertThat(operation.failure().message()).contains(cause);
    assertThat(operation.failure().kind()).isEqualTo(kind);
  }

  /** Exchanges the greetings, so that the next frame is the test's own. */
  Pair connect() {
    sender.messenger.peers.arrived(1);
    settle();
    return this;
  }

  void step(ScriptedRank rank) {
    rank.messenger.service(0);
    rank.messenger.poll();
    actors.run();
    assertThat(rank.messenger.supervisor.crashCause()).doesNotThrowAnyException();
  }

  /** Runs both ranks until nothing moves. */
  void settle() {
    settle(() -> {});
  }

  void settle(Runnable afterEachStep) {
    for (int quiet = 0; quiet < QUIET_STEPS; ) {
      long before = activity();
      for (ScriptedRank rank : List.of(sender, receiver)) {
        step(rank);
        afterEachStep.run();
      }
      quiet = activity() == before ? quiet + 1 : 0;
    }
  }

  /** Sends a message on a tag of its own and checks that it arrives. */
  void assertStillTalking() {
    var into = new byte[2 * E];
    Send send = sender.send(Layout.of(pattern(2 * E, 99)), 99);
    Receive receive = receiver.receive(Layout.of(into), 99);
    settle();
    assertSucceeded(send, receive);
    assertThat(into).isEqualTo(pattern(2 * E, 99));
  }

  @Override
  public void close() {
    settle();
    for (ScriptedRank rank : List.of(sender, receiver)) {
      assertThat(new Survey(rank.messenger).counters())
          .containsEntry("requests.open", 0L)
          .containsEntry("registrations.open", 0L)
          .containsEntry("transfers.open", 0L)
          .containsEntry("bytes.unexpected", 0L);
      assertThat(rank.messenger.inTransfer.inUse()).as("request slots").isZero();
      assertThat(rank.ended).doesNotHaveDuplicates();
    }
    if (!sender.messenger.peers.haveDepartures()) {
      assertThat(sender.credit().spent()).as("credit").isEqualTo(receiver.credit().owed());
    }
  }

  private long activity() {
    return sender.messenger.activity() + receiver.messenger.activity();
  }
}
