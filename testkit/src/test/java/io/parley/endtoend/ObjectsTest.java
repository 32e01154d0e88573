package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.CollectiveMismatchException;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Received;
import io.parley.Request;
import io.parley.TypeMismatchException;
import io.parley.testkit.Simulation;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ObjectsTest {
  private record Note(int from, int to, String text) implements Serializable {
    static Note of(int from, int to) {
      return new Note(from, to, "x".repeat((from * 7 + to) % 5 * 9000));
    }
  }

  private record Plain() {}

  private record Holder(Object content) implements Serializable {}

  private static final class Unreadable implements Serializable {
    private static final long serialVersionUID = 1;

    private void readObject(ObjectInputStream in) throws InvalidObjectException {
      throw new InvalidObjectException("spoilt");
    }
  }

  @Test
  void everyCollectiveMovesObjectsOfUnequalSizes() {
    Simulation.ranks(3).explore(8, ObjectsTest::tour);
    for (int ranks : new int[] {1, 2, 9}) {
      Parley.run(ranks, ObjectsTest::tour);
    }
  }

  private static void tour(Communicator world) {
    int rank = world.rank();
    int root = world.size() - 1;
    List<Note> mine = IntStream.range(0, world.size()).mapToObj(to -> Note.of(rank, to)).toList();
    IntFunction<List<Note>> allTo =
        to -> IntStream.range(0, world.size()).mapToObj(from -> Note.of(from, to)).toList();
    assertThat(world.broadcastObject(rank == root ? mine.getFirst() : null, Note.class, root))
        .isEqualTo(Note.of(root, 0))
        .isNotSameAs(mine.getFirst());
    assertThat(world.gatherObjects(mine.getFirst(), Note.class, root))
        .isEqualTo(rank == root ? allTo.apply(0) : List.of());
    assertThat(world.allGatherObjects(mine.getFirst(), Note.class)).isEqualTo(allTo.apply(0));
    assertThat(world.scatterObjects(rank == root ? mine : List.of(), Note.class, root))
        .isEqualTo(Note.of(root, rank));
    assertThat(world.allToAllObjects(mine, Note.class)).isEqualTo(allTo.apply(rank));
  }

  @Test
  void receivesMatchInTheOrderOfTheirCallsAndShareNothing() {
    Simulation.ranks(2)
        .explore(
            15,
            world -> {
              if (world.rank() == 0) {
                byte[] changing = {1};
                Request first = world.isendObject(changing, 1, 5);
                changing[0] = 2;
                world.send(Buffer.of(new int[] {3}), 1, 5);
                world.sendObject(Note.of(0, 4), 1, 6);
                first.await();
              } else {
                var first = world.ireceiveObject(byte[].class, ANY_SOURCE, ANY_TAG);
                var number = new int[1];
                Request second = world.ireceive(Buffer.of(number), 0, ANY_TAG);
                Received<Record> third = world.receiveObject(Record.class, ANY_SOURCE, ANY_TAG);
                second.await();
                assertThat(first.toCompletableFuture().join().value()).containsExactly(1);
                assertThat(number).containsExactly(3);
                assertThat(List.of(third.value(), third.source(), third.tag()))
                    .containsExactly(Note.of(0, 4), 0, 6);
              }
            });
  }

  @Test
  void threadsThatReceiveFromAnyRankEachGetWholeObjects() {
    Parley.run(
        3,
        world -> {
          if (world.rank() > 0) {
            for (int i = 0; i < 100; i++) {
              world.sendObject(Note.of(world.rank(), i), 0, i);
            }
            world.barrier();
            return;
          }
          try (var threads = Executors.newFixedThreadPool(4)) {
            Callable<Note> receive =
                () -> {
                  Received<Note> got = world.receiveObject(Note.class, ANY_SOURCE, ANY_TAG);
                  assertThat(got.value()).isEqualTo(Note.of(got.source(), got.tag()));
                  return got.value();
                };
            assertThat(
                    threads.invokeAll(Collections.nCopies(200, receive)).stream()
                        .map(java.util.concurrent.Future::resultNow)
                        .distinct()
                        .count())
                .isEqualTo(200);
          }
          world.barrier();
        });
  }

  @Test
  void aWrongMessageIsNamedAndConsumed() {
    Parley.run(
        2,
        world -> {
          if (world.rank() == 0) {
            assertThatThrownBy(() -> world.sendObject(new Holder(new Plain()), 1, 0))
                .isInstanceOf(ParleyException.class)
                .hasMessageContainingAll("from rank 0 to rank 1", "$Holder", "$Plain");
            world.sendObject("text", 1, 0);
            world.send(Buffer.of(new double[99_999]), 1, 0);
            world.send(Buffer.empty(), 1, 0);
            world.sendObject(new Unreadable(), 1, 0);
            world.sendObject(7, 1, 0);
            return;
          }
          assertThatThrownBy(() -> world.receiveObject(Note.class, 0, 0))
              .isInstanceOf(TypeMismatchException.class)
              .hasMessageContainingAll("rank 0 sent a java.lang.String", "rank 1 expects", "$Note");
          for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> world.receiveObject(Note.class, 0, 0))
                .isInstanceOf(TypeMismatchException.class)
                .hasMessageContaining("sent a buffer");
          }
          assertThatThrownBy(
                  () -> world.ireceiveObject(Note.class, 0, 0).toCompletableFuture().join())
              .cause()
              .isInstanceOf(ParleyException.class)
              .hasMessageContainingAll("$Unreadable", "$Note", "spoilt");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.receiveObject(int.class, 0, 0));
          assertThat(world.receiveObject(Integer.class, 0, 0).value()).isEqualTo(7);
          assertThatThrownBy(() -> world.receiveObject(Note.class, ANY_SOURCE, 0))
              .isInstanceOf(PeerFailedException.class);
          world.sendObject(new Plain(), Communicator.NO_PEER, 0);
          assertThat(world.receiveObject(Note.class, Communicator.NO_PEER, 0).source())
              .isEqualTo(Communicator.NO_PEER);
        });
  }

  @Test
  void oneBadObjectHoldsUpNoRankAndNoLaterCollective() {
    Simulation.ranks(3)
        .explore(
            4,
            world -> {
              for (Object bad : List.of(new Plain(), new Unreadable())) {
                Object own = world.rank() == 1 ? bad : "good";
                List<Object> each = List.of(own, own, own);
                List<ThrowingCallable> calls =
                    List.of(
                        () -> world.broadcastObject(own, Object.class, 1),
                        () -> world.allGatherObjects(own, Object.class),
                        () -> world.scatterObjects(each, Object.class, 1),
                        () -> world.allToAllObjects(each, Object.class));
                for (ThrowingCallable call : calls) {
                  assertThatThrownBy(call)
                      .isExactlyInstanceOf(ParleyException.class)
                      .hasMessageContainingAll("rank 1", bad.getClass().getName());
                }
                Throwable thrown = catchThrowable(() -> world.gatherObjects(own, Object.class, 0));
                assertThat(thrown != null).isEqualTo(world.rank() == 0 || own instanceof Plain);
              }
              assertThat(world.allGatherObjects(world.rank(), Integer.class))
                  .containsExactly(0, 1, 2);
            });
  }

  @Test
  void differentCollectivesAreAMismatch() {
    assertThatThrownBy(
            () ->
                Parley.run(
                    2,
                    world -> {
                      if (world.rank() == 0) {
                        world.allGatherObjects("a", String.class);
                      } else {
                        world.broadcastObject(null, String.class, 0);
                      }
                    }))
        .isInstanceOf(CollectiveMismatchException.class)
        .hasMessageContainingAll("allGatherObjects", "broadcastObject");
  }
}
