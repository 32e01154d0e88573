package io.parley.endtoend;

import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.counter;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Request;
import io.parley.internal.group.Group;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Rank;
import io.parley.internal.settings.Settings;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program may do to its own rank without crashing or stalling the engine. */
class HazardTest {
  private static final int LARGE = 1 << 20;

  static Stream<Job> links() {
    return Stream.of("auto", "ipc", "udp", "tcp").map(HazardTest::on);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFloodOfSendsAtASleepingReceiverStaysWithinCreditAndInOrder(boolean blocking) {
    // Beyond the credit each isend is a rendezvous, and a million of those take too long.
    int messages = blocking ? 1_000_000 : 50_000;
    int ints = 1024 / Integer.BYTES;
    long credit = 1 << 20;
    // Message i counts up from i.
    Buffer numbers = Buffer.of(IntStream.range(0, messages + ints).toArray());
    var started = new CountDownLatch(blocking ? 0 : 1);
    on(blocking ? "ipc" : "auto")
        .with("credit", credit)
        .run(
            world -> {
              var sends = new ArrayList<Request>();
              for (int i = 0; i < messages; i++) {
                if (blocking) {
                  world.send(numbers.slice(i, ints), 1, 0);
                } else {
                  sends.add(world.isend(numbers.slice(i, ints), 1, 0));
                }
              }
              started.countDown();
              sends.forEach(Request::await);
            },
            world -> {
              started.await();
              while (counter(world, "bytes.unexpected") < credit / 2) {
                Thread.sleep(10);
              }
              Thread.sleep(200);
              // In batches, since a round trip for each message is slow on a busy machine.
              int batch = 500;
              var into = new int[batch * ints];
              Buffer all = Buffer.of(into);
              long most = 0;
              int wrong = 0;
              for (int first = 0; first < messages; first += batch) {
                most = Math.max(most, counter(world, "bytes.unexpected"));
                Request.awaitAll(
                    LongStream.range(0, batch)
                        .mapToObj(i -> world.ireceive(all.slice(i * ints, ints), 0, 0))
                        .toList());
                for (int i = 0; i < batch; i++) {
                  wrong += into[i * ints] == first + i ? 0 : 1;
                }
              }
              assertThat(wrong).isZero();
              assertThat(most).isBetween(credit / 2, credit);
            });
  }

  @ParameterizedTest
  @MethodSource("links")
  void farMoreVirtualThreadsThanCarriersBlockAndWake(Job job) {
    int threads = 500;
    job.run(
        world -> {
          try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> answers =
                IntStream.range(0, threads)
                    .mapToObj(tag -> pool.submit(() -> ask(world, tag)))
                    .toList();
            for (int tag = 0; tag < threads; tag++) {
              assertThat(answers.get(tag).get()).isEqualTo(-tag);
            }
          }
        },
        world -> {
          // Nobody is answered until all have asked.
          IntStream.range(0, threads).forEach(tag -> receiveInt(world, 0, tag));
          IntStream.range(0, threads).forEach(tag -> sendInt(world, -tag, 0, tag));
        });
  }

  @ParameterizedTest
  @MethodSource("links")
  void anInterruptedVirtualThreadCanDriveATransfer(Job job) {
    job.run(
        2,
        world -> {
          int peer = 1 - world.rank();
          Inbox inbox = Memory.NATIVE.inbox(LARGE);
          Callable<Boolean> exchange =
              () -> {
                Thread.currentThread().interrupt();
                Request receive = world.ireceive(inbox.buffer(), peer, 0);
                Request send = world.isend(Memory.NATIVE.message(LARGE, peer), peer, 0);
                while (!receive.isDone() || !send.isDone()) {
                  assertThat(Thread.interrupted()).as("still interrupted").isTrue();
                  Thread.sleep(1);
                  Thread.currentThread().interrupt();
                }
                Request.awaitAll(receive, send);
                return Thread.interrupted();
              };
          try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            assertThat(pool.submit(exchange).get()).as("still interrupted").isTrue();
          }
          inbox.assertHolds(LARGE, world.rank());
        });
  }

  @ParameterizedTest
  @MethodSource("links")
  void closingFromACallbackWakesABlockedReceiveAndFinishesTheSends(Job job) {
    var woken = new CountDownLatch(1);
    job.runWithoutFinalBarrier(
        world -> {
          world.isend(Memory.HEAP.message(LARGE, 1), 1, 1);
          var _ = world.ireceive(Buffer.empty(), 1, 2).toCompletionStage().thenRun(world::close);
          assertThatThrownBy(() -> world.sendReceive(Buffer.empty(), 1, 3, Buffer.empty(), 1, 4))
              .isInstanceOf(CancelledException.class);
          woken.countDown();
        },
        world -> {
          world.receive(Buffer.empty(), 0, 3);
          world.send(Buffer.empty(), 0, 2);
          woken.await();
          Memory.HEAP.inbox(LARGE).expect(world, 0, 1, LARGE, 1);
        });
  }

  @Test
  void aRankEndsOnlyWhenAnotherThreadsCloseHas() throws InterruptedException {
    var hub = new InJvmHub(2);
    Settings settings = Settings.load(Map.of());
    List<Endpoint> ends =
        Stream.of(0, 1)
            .map(
                r ->
                    Endpoints.open(
                        settings, Group.world(r, 2), 2, List.of(), () -> hub.transportOf(r)))
            .toList();
    try {
      Communicator sender = new Rank(ends.get(0), Group.world(0, 2)).asCurrent(Parley::init);
      Communicator receiver = new Rank(ends.get(1), Group.world(1, 2)).asCurrent(Parley::init);
      Request send = sender.isendSync(Buffer.of(new int[] {7}), 1, 0);
      Thread.ofVirtual().start(sender::close);
      while (!ends.get(0).isClosed()) {
        Thread.sleep(1);
      }
      Thread ending = Thread.ofVirtual().start(ends.get(0).teardown()::closeAndWait);
      assertThat(ending.join(Duration.ofMillis(100))).as("ended with a send pending").isFalse();
      assertThat(receiveInt(receiver, 0, 0)).isEqualTo(7);
      ending.join();
      assertThat(send.await().count()).isEqualTo(1);
    } finally {
      ends.forEach(end -> end.teardown().closeAndWait());
    }
  }

  @Test
  void buffersThatTheProgramDroppedOutliveACollection() {
    on("ipc")
        .run(
            world -> {
              world.isend(Memory.NATIVE.message(LARGE, 1), 1, 1);
              world.ireceive(Buffer.of(Arena.ofAuto().allocate(LARGE)), 1, 2);
              System.gc();
              Thread.sleep(100); // For the cleaner, which would free them.
              Inbox successor = Memory.NATIVE.inbox(LARGE);
              signal(world, 1);
              while (counter(world, "requests.open") > 0) {
                Thread.sleep(1);
              }
              successor.assertUntouched();
            },
            world -> {
              awaitSignal(world, 0);
              Memory.NATIVE.inbox(LARGE).expect(world, 0, 1, LARGE, 1);
              world.send(Memory.NATIVE.message(LARGE, 2), 0, 2);
            });
  }

  @Test
  void aCallbackThatThrowsFailsOnlyItsOwnStage() {
    var thrown = new StackOverflowError();
    on("auto")
        .run(
            world -> {
              CompletableFuture<Void> stage =
                  world
                      .ireceive(Buffer.empty(), 0, 0)
                      .toCompletionStage()
                      .thenRun(
                          () -> {
                            throw thrown;
                          })
                      .toCompletableFuture();
              world.send(Buffer.empty(), 0, 0);
              assertThatThrownBy(stage::join).hasCause(thrown);
              assertThat(world.iagree(5).toCompletableFuture().join()).isEqualTo(5);
            });
  }

  @OnEveryVariant
  void anOperatorThatCallsParleyFailsOnlyItsCollective(Job job) {
    job.run(
        2,
        world -> {
          Request idle = world.ireceive(Buffer.empty(), world.rank(), 9);
          List<Consumer<Communicator>> calls =
              List.of(
                  _ -> world.receive(Buffer.empty(), 0, 0),
                  _ -> world.barrier(),
                  _ -> idle.await(),
                  _ -> idle.isDone(),
                  own -> own.send(Buffer.empty(), 0, 0));
          for (Consumer<Communicator> call : calls) {
            try (Communicator own = world.duplicate()) {
              Op nosy =
                  Op.of(
                      "nosy",
                      int[].class,
                      1,
                      true,
                      (left, _) -> {
                        call.accept(own);
                        return left;
                      });
              assertThatThrownBy(() -> own.allReduce(Buffer.of(new int[1]), nosy))
                  .isInstanceOf(ParleyException.class)
                  .hasMessageContaining("nosy must not call Parley");
            }
          }
          assertThat(idle.cancel()).isTrue();
          assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(2);
        });
  }

  private static int ask(Communicator world, int tag) {
    sendInt(world, tag, 1, tag);
    return receiveInt(world, 1, tag);
  }

  private static Job on(String link) {
    return Job.hostVariants().findFirst().orElseThrow().with("link", link);
  }
}
