package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.DeadlineException;
import io.parley.PersistentRequest;
import io.parley.Request;
import io.parley.Status;
import io.parley.TruncatedException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When a request is done, and the ways to find out. */
class CompletionTest {
  @OnEveryPath
  void overwritingAfterASendNeverChangesWhatArrives(Job job) {
    job.run(
        world -> {
          for (Memory memory : Memory.values()) {
            for (int bytes : new int[] {8, 4 * E}) {
              MemorySegment data = memory.pattern(bytes, bytes);
              world.send(Buffer.of(data), 1, 0);
              data.fill((byte) 0);
            }
          }
        },
        world -> {
          for (Memory memory : Memory.values()) {
            for (int bytes : new int[] {8, 4 * E}) {
              memory.inbox(bytes).expect(world, 0, 0, bytes, bytes);
            }
          }
        });
  }

  @OnEveryPath
  void aSynchronousSendWaitsForItsReceiveAndNotForAProbe(Job job) {
    int[] sizes = {0, 8, 4 * E};
    job.run(
        world -> {
          for (int bytes : sizes) {
            Request send = world.isendSync(Memory.NATIVE.message(bytes, 1), 1, 0);
            awaitSignal(world, 1);
            assertThat(send.isDone()).as("%d bytes, probed", bytes).isFalse();
            signal(world, 1);
            send.await();
          }
        },
        world -> {
          for (int bytes : sizes) {
            assertStatus(world.probe(0, 0), 0, 0, bytes);
            signal(world, 0);
            awaitSignal(world, 0);
            Memory.NATIVE.inbox(bytes).expect(world, 0, 0, bytes, 1);
          }
        });
  }

  @OnEveryPath
  void aBlockingSynchronousSendReturnsOnlyAfterItsReceiveBegan(Job job) {
    var receiving = new AtomicBoolean();
    job.run(
        world -> {
          world.sendSync(Buffer.of(new int[] {7}), 1, 0);
          assertThat(receiving).isTrue();
        },
        world -> {
          world.probe(0, 0);
          receiving.set(true);
          assertThat(receiveInt(world, 0, 0)).isEqualTo(7);
        });
  }

  @OnEveryPath
  void awaitAnyReportsEachOnceAndAwaitAllWaitsForTheLast(Job job) {
    job.run(
        world -> {
          for (int[] tags : new int[][] {{2}, {0, 3}, {1}}) {
            awaitSignal(world, 1);
            for (int tag : tags) {
              sendInt(world, 10 + tag, 1, tag);
            }
          }
        },
        world -> {
          var values = new int[4];
          List<Request> all =
              IntStream.range(0, 4)
                  .mapToObj(tag -> world.ireceive(Buffer.of(values).slice(tag, 1), 0, tag))
                  .toList();
          var rest = new ArrayList<>(all);
          signal(world, 0);
          assertThat(Request.awaitAny(rest)).isEqualTo(2);
          rest.remove(2);

          signal(world, 0);
          Request first = rest.remove(Request.awaitAny(rest));
          Request second = rest.remove(Request.awaitAny(rest));
          assertThat(List.of(first, second)).containsExactlyInAnyOrder(all.get(0), all.get(3));
          assertThat(all.get(1).isDone()).isFalse();

          signal(world, 0);
          assertThat(Request.awaitAll(all)).extracting(Status::tag).containsExactly(0, 1, 2, 3);
          assertThat(values).containsExactly(10, 11, 12, 13);
        });
  }

  @Test
  void anEmptyListReturnsAtOnce() {
    assertThat(Request.awaitAny(List.of())).isEqualTo(-1);
    assertThat(Request.awaitAll(List.of())).isEmpty();
  }

  @OnEveryPath
  void awaitAllThrowsOnlyAfterEveryRequestHasEnded(Job job) {
    job.run(
        world -> {
          world.send(Buffer.of(new int[2]), 1, 0);
          awaitSignal(world, 1);
          world.send(Memory.HEAP.message(64 * E, 1), 1, 1);
        },
        world -> {
          Inbox inbox = Memory.HEAP.inbox(64 * E);
          Request whole = world.ireceive(inbox.buffer(), 0, 1);
          Request truncated = world.ireceive(Buffer.of(new int[1]), 0, 0);
          assertThat(Request.awaitAny(List.of(whole, truncated))).isEqualTo(1);
          signal(world, 0);
          assertThatThrownBy(() -> Request.awaitAll(truncated, whole))
              .isInstanceOf(TruncatedException.class);
          inbox.assertHolds(64 * E, 1);
        });
  }

  @OnEveryPath
  void pollingAloneFinishesARendezvous(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          poll(world.isend(Memory.NATIVE.message(4 * E, 1), 1, 0));
        },
        world -> {
          Inbox inbox = Memory.NATIVE.inbox(4 * E);
          Request receive = world.ireceive(inbox.buffer(), 0, 0);
          assertThat(receive.isDone()).isFalse();
          signal(world, 0);
          poll(receive);
          inbox.assertHolds(4 * E, 1);
        });
  }

  @OnEveryPath
  void aPersistentPairDeliversWhatTheBufferHoldsAtEachStart(Job job) {
    job.run(
        world -> {
          var value = new int[1];
          PersistentRequest send = world.persistentSend(Buffer.of(value), 1, 0);
          for (int i = 0; i < 100; i++) {
            value[0] = i;
            send.start().await();
          }
        },
        world -> {
          int[] value = {-1, -1};
          PersistentRequest receive = world.persistentReceive(Buffer.of(value), 0, 0);
          for (int i = 0; i < 100; i++) {
            assertStatus(receive.start().await(), 0, 0, 1);
            assertThat(value).containsExactly(i, -1);
          }
        });
  }

  @OnEveryPath
  void startingAnActiveRequestIsAnError(Job job) {
    job.run(
        world -> {
          Inbox inbox = Memory.HEAP.inbox(4 * E);
          PersistentRequest send = world.persistentSend(Memory.HEAP.message(4 * E, 1), 0, 0);
          PersistentRequest receive = world.persistentReceive(inbox.buffer(), 0, 0);
          for (List<PersistentRequest> order :
              List.of(List.of(send, receive), List.of(receive, send))) {
            Request active = order.getFirst().start();
            assertThatIllegalStateException().isThrownBy(order.getFirst()::start);
            Request.awaitAll(active, order.getLast().start());
            inbox.assertHolds(4 * E, 1);
          }
        });
  }

  @OnEveryPath
  void aMissedDeadlineLeavesTheRequestPending(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          sendInt(world, 7, 1, 0);
        },
        world -> {
          var value = new int[1];
          Request receive = world.ireceive(Buffer.of(value), 0, 0);
          for (Duration limit : List.of(Duration.ZERO, Duration.ofMillis(5))) {
            assertThatThrownBy(() -> receive.await(limit)).isInstanceOf(DeadlineException.class);
            assertThat(receive.isDone()).isFalse();
          }
          signal(world, 0);
          // More nanoseconds than a long holds.
          assertStatus(receive.await(Duration.ofSeconds(Long.MAX_VALUE)), 0, 0, 1);
          assertStatus(receive.await(Duration.ZERO), 0, 0, 1);
          assertThat(value).containsExactly(7);
        });
  }

  @OnEveryPath
  void stagesCompleteWhileNobodyCallsTheLibrary(Job job) {
    job.run(
        world ->
            world
                .isend(Memory.HEAP.message(256 * E, 1), 1, 0)
                .toCompletionStage()
                .toCompletableFuture()
                .get(),
        world -> {
          Inbox inbox = Memory.HEAP.inbox(256 * E);
          Request receive = world.ireceive(inbox.buffer(), 0, 0);
          assertStatus(receive.toCompletionStage().toCompletableFuture().get(), 0, 0, 256 * E);
          inbox.assertHolds(256 * E, 1);
          assertStatus(receive.toCompletionStage().toCompletableFuture().get(), 0, 0, 256 * E);
        });
  }

  @OnEveryPath
  void aStageFailsWithWhatAwaitWouldThrow(Job job) {
    job.run(
        world -> world.send(Buffer.of(new int[2]), 1, 0),
        world -> {
          CompletionStage<Status> stage =
              world.ireceive(Buffer.of(new int[1]), 0, 0).toCompletionStage();
          assertThatThrownBy(stage.toCompletableFuture()::get)
              .hasCauseInstanceOf(TruncatedException.class);
        });
  }

  @OnEveryPath
  void aStagesCallbackMayBlockInTheLibrary(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          world.sendSync(Buffer.empty(), 1, 0);
          sendInt(world, 7, 1, 1);
        },
        world -> {
          CompletionStage<Integer> second =
              world
                  .ireceive(Buffer.empty(), 0, 0)
                  .toCompletionStage()
                  .thenApply(_ -> receiveInt(world, 0, 1));
          signal(world, 0);
          assertThat(second.toCompletableFuture().get()).isEqualTo(7);
        });
  }

  private static void poll(Request request) {
    while (!request.isDone()) {
      Thread.onSpinWait();
    }
  }
}
