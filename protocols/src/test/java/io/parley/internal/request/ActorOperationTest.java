package io.parley.internal.request;

import static io.parley.internal.request.Pair.assertFailed;
import static io.parley.internal.request.Pair.assertSucceeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.SlotPool;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.schedule.Scratch;
import io.parley.internal.window.Exposure;
import io.parley.internal.window.Fences;
import io.parley.internal.window.Origin;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When window accesses and fetches take an actor, and how they end with one. */
@Timeout(30)
class ActorOperationTest {
  private final ManualActors actors = new ManualActors();
  private Pair pair;

  @AfterEach
  void stopActors() {
    actors.close();
  }

  @Test
  void accessesAndFetchesThatGoWellEndWithoutAnyActor() {
    connect(true);
    var window = new byte[4096];
    Origin origin = expose(window);
    byte[] data = Pair.pattern(window.length, 1);
    var operations = new ArrayList<Operation>();
    for (int at = 0; at < data.length; at++) {
      operations.add(origin.put(Layout.of(data).slice(at, 1), at));
    }
    var got = new byte[2000];
    var fetched = new byte[data.length / 2];
    operations.add(origin.put(Layout.of(data).slice(0, 2000), 0));
    operations.add(origin.get(Layout.of(got), 0));
    operations.add(fetch(Layout.of(data).slice(0, fetched.length), true, fetched));
    operations.forEach(Operation::start);
    settle(/* runMailboxes= */ false);
    assertSucceeded(operations.toArray(Operation[]::new));
    assertThat(window).isEqualTo(data);
    assertThat(data).startsWith(got).startsWith(fetched);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aClosedOfferIsNamedEvenIfTheReceiveFailedFirst(boolean shortcut) {
    connect(shortcut);
    Operation fetch = fetch(Layout.of(new byte[100]), false, new byte[10]);
    fetch.start();
    settle(true);
    assertFailed(fetch, Failure.Kind.OTHER, "the offer was closed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCrashEndsWhatIsPendingAlthoughNoActorRuns(boolean shortcut) {
    connect(shortcut);
    Origin origin = expose(new byte[2000]);
    List<Operation> operations =
        List.of(
            origin.lock(false),
            origin.get(Layout.of(new byte[2000]), 0),
            fetch(Layout.of(new byte[8]), true, new byte[8]));
    operations.forEach(Operation::start);
    pair.sender.messenger.supervisor.crash(new IllegalStateException("a bug"));
    while (pair.sender.messenger.runDeferred()) {}
    operations.forEach(operation -> assertFailed(operation, Failure.Kind.OTHER, "a bug"));
  }

  @Test
  void aLockThatIsAbandonedBeforeItsTurnLeavesNothingOpen() {
    connect(true);
    Origin origin = expose(new byte[8]);
    origin.put(Layout.of(new byte[8]), 0).start(); // Opens the window, which holds up the rest.
    Operation lock = origin.lock(false);
    lock.start();
    lock.abandon();
    settle(true);
    assertFailed(lock, Failure.Kind.CANCELLED, "cancelled");
    assertThat(origin.backlog()).isZero();
  }

  private void connect(boolean shortcut) {
    pair = new Pair(actors, shortcut, Tuning.Rendezvous.AUTO);
    // A message of several frames would take a request actor.
    pair.sender.link.maxPayloadBytes = Pair.E;
    pair.receiver.link.maxPayloadBytes = Pair.E;
    pair.connect();
  }

  /** The sender's way into the receiver's memory. */
  private Origin expose(byte[] memory) {
    Exposure _ = exposure(pair.receiver.messenger, 1, memory);
    return exposure(pair.sender.messenger, 0, new byte[memory.length]).originFor(1);
  }

  private static Exposure exposure(Messenger messenger, int rank, byte[] memory) {
    Group group = Group.world(rank, 2);
    long shape = new Exposure.Shape(memory.length, ElementType.BYTE, false).encode();
    var workbench = new Workbench();
    var fences =
        new Fences(
            new Collectives(messenger, group, new Scratch(workbench), new SlotPool(messenger)));
    return new Exposure(
        messenger, group, Layout.of(memory), new long[] {shape, shape}, workbench, fences);
  }

  private Operation fetch(Layout offered, boolean staysOpen, byte[] into) {
    Lending _ =
        new Lending(
            pair.receiver.messenger,
            1,
            (_, borrower) ->
                borrower.lend(
                    new Lending.Loan() {
                      @Override
                      public Layout data() {
                        return offered;
                      }

                      @Override
                      public Failure end(boolean sent) {
                        return staysOpen ? null : Failure.of("the offer was closed");
                      }
                    }));
    return new Lending(pair.sender.messenger, 0, (_, _) -> {})
        .fetch(1, Layout.EMPTY, Layout.of(into));
  }

  private void settle(boolean runMailboxes) {
    for (long before = -1; before != activity(); ) {
      before = activity();
      for (ScriptedRank rank : List.of(pair.sender, pair.receiver)) {
        if (runMailboxes) {
          actors.run();
        }
        rank.messenger.poll();
        while (rank.messenger.runDeferred()) {}
      }
    }
  }

  private long activity() {
    return pair.sender.messenger.activity() + pair.receiver.messenger.activity();
  }
}
