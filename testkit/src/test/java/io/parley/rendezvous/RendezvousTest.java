package io.parley.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.Program;
import io.parley.Request;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Gets and puts, their registrations and their tokens, in the simulator and on every back end. */
class RendezvousTest {
  private static final String ALL = "io.parley.rendezvous.Stage#all";
  private static final String GETS = "io.parley.rendezvous.Stage#gets";
  private static final long[] FIVE = {100, 200, 300, 150, 250};

  @ParameterizedTest
  @MethodSource(ALL)
  void threeSegmentsArriveInFiveAndNothingMovesBeforeTheMatch(Stage stage) {
    stage.run(
        4,
        (sender, receiver) ->
            inArena(
                (world, arena) -> {
                  if (world.rank() == 0) {
                    world.send(new Segments(arena, 500_000, 48_576, 500_000).filled().buffer, 1, 0);
                  } else {
                    assertThat(world.probe(0, 0).bytes()).isEqualTo(1 << 20);
                    assertThat(sender.transferSizes).isEmpty();
                    assertThat(receiver.transferSizes).isEmpty();
                    assertThat(world.counters())
                        .containsEntry("bytes.streamed", 0L)
                        .containsEntry("bytes.unexpected", 0L);
                    receive(world, new Segments(arena, 1, 300_000, 248_575, 400_000, 100_000));
                  }
                  assertThat(world.counters())
                      .containsEntry(stage.counter(), 1L << 20)
                      .containsEntry("bytes.streamed", 0L);
                }));
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aFailedRegistrationIsRolledBackAndTheMessageIsStreamed(Stage stage) {
    for (int side = 0; side < 2; side++) {
      for (int k = 1; k <= FIVE.length; k++) {
        rollBack(stage, side, k, 0);
      }
    }
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aFailedReleaseDoesNotStopTheRollback(Stage stage) {
    rollBack(stage, 0, 5, 2);
    rollBack(stage, 1, 5, 2);
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void aTransferThatCannotBeIssuedFailsBothRequests(Stage stage) {
    stage.run(
        4,
        (sender, receiver) -> {
          (stage.isGet() ? receiver : sender).refusedTransfer = 1;
          return inArena(
              (world, arena) -> {
                assertThatThrownBy(() -> exchange(world, arena, FIVE, FIVE))
                    .isInstanceOf(ParleyException.class)
                    .hasMessageContaining("the test refused this transfer");
                exchange(world, arena, FIVE, FIVE);
              });
        });
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void oneTokenWalksTheOverlapsInTurn(Stage stage) {
    walk(stage, new long[] {100, 50, 250}, new long[] {30, 300, 70}, 30L, 70L, 50L, 180L, 70L);
  }

  @ParameterizedTest
  @MethodSource(ALL)
  void equalTotalsAlwaysFitAndEmptySegmentsCostNoToken(Stage stage) {
    walk(stage, new long[] {64}, new long[] {64}, 64L);
    walk(stage, new long[] {32, 32}, new long[] {64}, 32L, 32L);
    walk(stage, new long[] {0, 64, 0}, new long[] {16, 48}, 16L, 48L);
  }

  @ParameterizedTest
  @MethodSource(GETS)
  void aFailedReadFailsBothRequestsAndParkedTransfersFinish(Stage stage) {
    stage.run(
        2,
        (_, receiver) -> {
          receiver.failingTransfer = 3;
          return inArena(
              (world, arena) -> {
                List<Segments> messages =
                    Stream.generate(() -> new Segments(arena, FIVE)).limit(3).toList();
                var requests = new ArrayList<Request>();
                for (Segments message : messages) {
                  requests.add(
                      world.rank() == 0
                          ? world.isend(message.filled().buffer, 1, 0)
                          : world.ireceive(message.buffer, 0, 0));
                }
                var failures = new ArrayList<String>();
                for (int i = 0; i < requests.size(); i++) {
                  try {
                    requests.get(i).await();
                    messages.get(i).assertFilled();
                  } catch (ParleyException failure) {
                    failures.add(failure.getMessage());
                  }
                }
                assertThat(failures)
                    .singleElement()
                    .asString()
                    .contains("the test failed this transfer");
                assertThat(world.counters()).containsEntry("bytes.get", 2000L);
                if (world.rank() == 1) {
                  assertThat(receiver.inFlight).isZero();
                  assertThat(receiver.mostInFlight).isEqualTo(2);
                }
              });
        });
  }

  private static void rollBack(Stage stage, int side, int k, int failingRelease) {
    stage.run(
        4,
        (sender, receiver) -> {
          WatchedMemory failing = side == 0 ? sender : receiver;
          failing.failingRegistration = k;
          failing.failingRelease = failingRelease;
          return inArena(
              (world, arena) -> {
                exchange(world, arena, FIVE, FIVE);
                assertThat(world.counters())
                    .containsEntry("bytes.streamed", 1000L)
                    .containsEntry(stage.counter(), 0L);
                assertThat(failing.releaseCounts()).isEqualTo(Collections.nCopies(k - 1, 1));
              });
        });
  }

  private static void walk(Stage stage, long[] from, long[] into, Long... expected) {
    stage.run(
        1,
        (sender, receiver) ->
            inArena(
                (world, arena) -> {
                  exchange(world, arena, from, into);
                  WatchedMemory mover = stage.isGet() ? receiver : sender;
                  assertThat(mover.transferSizes).containsExactly(expected);
                  assertThat(mover.mostInFlight).isEqualTo(1);
                  assertThat(mover.inFlight).isZero();
                }));
  }

  private static void exchange(Communicator world, Arena arena, long[] from, long[] into) {
    if (world.rank() == 0) {
      world.send(new Segments(arena, from).filled().buffer, 1, 0);
    } else {
      receive(world, new Segments(arena, into));
    }
  }

  private static void receive(Communicator world, Segments into) {
    assertThat(world.receive(into.buffer, 0, 0).bytes()).isEqualTo(into.buffer.bytes());
    into.assertFilled();
  }

  private static Program inArena(BiConsumer<Communicator, Arena> body) {
    return world -> {
      try (Arena arena = world.newArena()) {
        body.accept(world, arena);
      }
    };
  }
}
