package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static io.parley.Communicator.NO_COLOR;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CollectiveMismatchException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.ParleyException;
import io.parley.Request;
import io.parley.Status;
import java.util.stream.IntStream;

/** Communicators that are made from others. */
class CommunicatorTest {
  @OnEveryStage
  void aMessageOnADuplicateNeverMatchesOnTheOriginal(Stage stage) {
    stage.run(
        2,
        world -> {
          try (Communicator copy = world.duplicate()) {
            if (world.rank() == 0) {
              Request first = copy.isend(Buffer.of(new int[] {1}), 1, 5);
              sendInt(world, 2, 1, 5);
              first.await();
              return;
            }
            assertThat(receiveInt(world, ANY_SOURCE, ANY_TAG)).isEqualTo(2);
            assertStatus(copy.probe(ANY_SOURCE, ANY_TAG), 0, 5, 1);
            assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
            assertThat(receiveInt(copy, 0, 5)).isEqualTo(1);
          }
        });
  }

  @OnEveryStage
  void splitOrdersByKeyAndStatusesUseTheNewRanks(Stage stage) {
    stage.run(
        6,
        world -> {
          try (Communicator half = requireNonNull(world.split(world.rank() % 2, -world.rank()))) {
            int[] expected = world.rank() % 2 == 0 ? new int[] {4, 2, 0} : new int[] {5, 3, 1};
            assertThat(membersOf(half, world)).isEqualTo(expected);
            int before = (half.rank() + 2) % 3;
            int[] got = {-1};
            Buffer mine = Buffer.of(new int[] {world.rank()});
            Status status =
                half.sendReceive(mine, (half.rank() + 1) % 3, 7, Buffer.of(got), ANY_SOURCE, 7);
            assertStatus(status, before, 7, 1);
            assertThat(got).containsExactly(expected[before]);
            try (Communicator again = requireNonNull(half.split(half.rank() / 2, 0))) {
              assertThat(membersOf(again, world))
                  .isEqualTo(
                      half.rank() < 2
                          ? new int[] {expected[0], expected[1]}
                          : new int[] {expected[2]});
            }
          }
        });
  }

  @OnEveryStage
  void equalKeysKeepTheOrderAndNoColourGivesNothing(Stage stage) {
    stage.run(
        4,
        world -> {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.split(-1, 0))
              .withMessageContaining("NO_COLOR");
          try (Communicator most = world.split(world.rank() == 1 ? NO_COLOR : 9, 3)) {
            if (world.rank() == 1) {
              assertThat(most).isNull();
            } else {
              assertThat(membersOf(requireNonNull(most), world)).containsExactly(0, 2, 3);
            }
          }
        });
  }

  @OnEveryVariant
  void splitByHostKeepsRanksOfOneHostTogether(Job job) {
    job.run(
        3,
        world -> {
          try (Communicator host = world.splitByHost()) {
            assertThat(membersOf(host, world)).containsExactly(0, 1, 2);
          }
        });
  }

  @OnEveryStage
  void duplicatingAndClosingExhaustsNothing(Stage stage) {
    stage.run(
        2,
        world -> {
          for (long i = 0; i < stage.rounds(10_000); i++) {
            try (Communicator copy = world.duplicate()) {
              assertThat(copy.allReduce(i, Op.SUM)).isEqualTo(2 * i);
            }
          }
        });
  }

  @OnEveryStage
  void closingLetsPendingOperationsFinishAndRefusesNewOnes(Stage stage) {
    int[] large = IntStream.range(0, 4 * E).toArray();
    stage.run(
        2,
        world -> {
          Communicator copy = world.duplicate();
          int[] got = new int[large.length];
          long[] sum = {world.rank() + 1};
          if (world.rank() == 0) {
            awaitSignal(world, 1);
          }
          Request message =
              world.rank() == 0
                  ? copy.isend(Buffer.of(large), 1, 0)
                  : copy.ireceive(Buffer.of(got), 0, 0);
          Request reduction = copy.iallReduce(Buffer.of(sum), Op.SUM);
          copy.close();
          if (world.rank() == 1) {
            signal(world, 0);
          }
          assertThatIllegalStateException().isThrownBy(() -> sendInt(copy, 1, 0, 0));
          assertThatIllegalStateException().isThrownBy(copy::duplicate);
          assertThatIllegalStateException().isThrownBy(() -> copy.expose(Buffer.empty()));
          Request.awaitAll(message, reduction);
          assertThat(sum).containsExactly(3);
          assertThat(got).isEqualTo(world.rank() == 1 ? large : new int[large.length]);
        });
  }

  @OnEveryVariant
  void aSendToAClosedCommunicatorFailsAndLeavesNothing(Job job) {
    job.run(
        2,
        world -> {
          try (Communicator copy = world.duplicate()) {
            if (world.rank() == 0) {
              awaitSignal(world, 1);
              sendInt(copy, 1, 1, 0);
              assertThatThrownBy(() -> copy.sendSync(Buffer.empty(), 1, 0))
                  .isInstanceOf(ParleyException.class);
            }
          }
          if (world.rank() == 1) {
            signal(world, 0);
          }
        });
  }

  @OnEveryStage
  void splitAgainstDuplicateIsAMismatch(Stage stage) {
    stage.run(
        2,
        world -> {
          try (Communicator copy = world.duplicate()) {
            assertThatThrownBy(world.rank() == 0 ? copy::duplicate : () -> copy.split(0, 0))
                .isInstanceOf(CollectiveMismatchException.class)
                .hasMessageContainingAll("duplicate", "split");
          }
        });
  }

  private static int[] membersOf(Communicator part, Communicator world) {
    int[] members = new int[part.size()];
    part.allGather(Buffer.of(new int[] {world.rank()}), Buffer.of(members));
    assertThat(members[part.rank()]).isEqualTo(world.rank());
    return members;
  }
}
