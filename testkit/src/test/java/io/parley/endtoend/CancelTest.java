package io.parley.endtoend;

import static io.parley.Communicator.ANY_TAG;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.Message;
import io.parley.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Giving up on a request, by cancelling it or by interrupting the thread that waits for it. */
class CancelTest {
  @OnEveryPath
  void aCancelledReceiveLeavesTheMessageToTheNext(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          world.send(Memory.HEAP.message(8, 1), 1, 0);
        },
        world -> {
          Inbox abandoned = Memory.HEAP.inbox(8);
          Request receive = world.ireceive(abandoned.buffer(), 0, 0);
          assertThat(receive.cancel()).isTrue();
          assertThat(receive.isDone()).isTrue();
          assertThat(receive.cancel()).as("a second cancel").isFalse();
          assertThatThrownBy(receive::await).isInstanceOf(CancelledException.class);
          signal(world, 0);
          Memory.HEAP.inbox(8).expect(world, 0, 0, 8, 1);
          abandoned.assertUntouched();
        });
  }

  @OnEveryPath
  void cancelAfterAMatchHasNoEffect(Job job) {
    int[] sizes = {8, 4 * E};
    job.run(
        world -> {
          for (int bytes : sizes) {
            world.send(Memory.HEAP.message(bytes, 1), 1, 0);
          }
        },
        world -> {
          for (int bytes : sizes) {
            world.probe(0, 0);
            Inbox inbox = Memory.HEAP.inbox(bytes);
            Request receive = world.ireceive(inbox.buffer(), 0, 0);
            assertThat(receive.cancel()).isFalse();
            assertStatus(receive.await(), 0, 0, bytes);
            inbox.assertHolds(bytes, 1);
          }
        });
  }

  @OnEveryPath
  void anAnnouncedSendIsWithdrawnIfNothingMatchedIt(Job job) {
    job.run(
        world -> {
          Request send = world.isend(Memory.NATIVE.message(4 * E, 1), 1, 0);
          awaitSignal(world, 1);
          assertThat(send.cancel()).isFalse();
          assertThatThrownBy(send::await).isInstanceOf(CancelledException.class);
          signal(world, 1);
          world.send(Memory.NATIVE.message(8, 2), 1, 0);
        },
        world -> {
          world.probe(0, 0);
          signal(world, 0);
          awaitSignal(world, 0);
          Memory.NATIVE.inbox(4 * E).expect(world, 0, 0, 8, 2);
        });
  }

  @OnEveryPath
  void aSendThatAMatchedProbeTookIsDelivered(Job job) {
    job.run(
        world -> {
          Request send = world.isend(Memory.NATIVE.message(4 * E, 1), 1, 0);
          awaitSignal(world, 1);
          assertThat(send.cancel()).isFalse();
          signal(world, 1);
          send.await();
        },
        world -> {
          Message message = world.awaitMessage(0, 0);
          signal(world, 0);
          awaitSignal(world, 0);
          Inbox inbox = Memory.NATIVE.inbox(4 * E);
          message.ireceive(inbox.buffer()).await();
          inbox.assertHolds(4 * E, 1);
        });
  }

  @OnEveryPath
  void aSendIsEitherCancelledOrReceivedWhenTheTwoRace(Job job) {
    int sends = 300;
    var delivered = new ArrayList<Integer>();
    var received = new ArrayList<Integer>();
    job.run(
        world -> {
          for (int tag = 0; tag < sends; tag++) {
            Request send =
                world.isend(Memory.NATIVE.message(tag % 3 == 0 ? 8 : 4 * E, tag), 1, tag);
            boolean cancelledAtOnce = send.cancel();
            Throwable outcome = catchThrowable(send::await);
            if (outcome == null && !cancelledAtOnce) {
              delivered.add(tag);
            } else {
              assertThat(outcome).isInstanceOf(CancelledException.class);
            }
          }
          world.send(Memory.NATIVE.message(0, sends), 1, sends);
        },
        world -> {
          while (true) {
            Inbox inbox = Memory.NATIVE.inbox(4 * E);
            int tag = world.receive(inbox.buffer(), 0, ANY_TAG).tag();
            if (tag == sends) {
              return;
            }
            inbox.assertHolds(tag % 3 == 0 ? 8 : 4 * E, tag);
            received.add(tag);
          }
        });
    assertThat(received).isEqualTo(delivered);
  }

  @OnEveryPath
  void anInterruptedReceiveReleasesItsBufferBeforeItThrows(Job job) {
    var receiver = new CompletableFuture<Thread>();
    job.run(
        world -> {
          receiver.get().interrupt();
          awaitSignal(world, 1);
          world.send(Memory.HEAP.message(8, 1), 1, 0);
        },
        world -> {
          Inbox abandoned = Memory.HEAP.inbox(8);
          receiver.complete(Thread.currentThread());
          assertInterrupted(() -> world.receive(abandoned.buffer(), 0, 0));
          Job.assertNothingOpen(world);
          signal(world, 0);
          Memory.HEAP.inbox(8).expect(world, 0, 0, 8, 1);
          abandoned.assertUntouched();
        });
  }

  @OnEveryPath
  void anInterruptedSendIsWithdrawnBeforeItThrows(Job job) {
    var sender = new CompletableFuture<Thread>();
    job.run(
        world -> {
          sender.complete(Thread.currentThread());
          assertInterrupted(() -> world.send(Memory.NATIVE.message(4 * E, 1), 1, 0));
          Job.assertNothingOpen(world);
          signal(world, 1);
        },
        world -> {
          world.probe(0, 0);
          sender.get().interrupt();
          awaitSignal(world, 0);
          assertThat(world.tryProbe(0, 0)).isEmpty();
        });
  }

  @OnEveryPath
  void anInterruptedProbeTakesNothing(Job job) {
    job.run(
        world -> {
          Thread.currentThread().interrupt();
          assertInterrupted(() -> world.probe(0, 0));
          Thread.currentThread().interrupt();
          assertInterrupted(() -> world.awaitMessage(0, 0));
          Request send = world.isend(Buffer.of(new int[] {7}), 0, 0);
          assertThat(receiveInt(world, 0, 0)).isEqualTo(7);
          send.await();
        });
  }

  /** The caller drives the connect, and the JDK closes a file that an interrupted thread maps. */
  @OnEveryPath
  void aPendingInterruptHarmsNoNonblockingCall(Job job) {
    job.run(
        3,
        world -> {
          int right = (world.rank() + 1) % 3;
          int left = (world.rank() + 2) % 3;
          Inbox inbox = Memory.NATIVE.inbox(4 * E);
          Thread.currentThread().interrupt();
          Request receive = world.ireceive(inbox.buffer(), left, 0);
          Request send = world.isend(Memory.NATIVE.message(4 * E, world.rank()), right, 0);
          while (!receive.isDone() || !send.isDone()) {
            Thread.onSpinWait();
          }
          assertThat(Thread.interrupted()).as("the interrupt flag is kept").isTrue();
          Request.awaitAll(send, receive);
          inbox.assertHolds(4 * E, left);
        });
  }

  @OnEveryPath
  void interruptsThatArriveDuringAConnectHarmNoChannel(Job job) {
    int peers = 4;
    var victim = new CompletableFuture<Thread>();
    var connected = new AtomicBoolean();
    var stormEnded = new AtomicBoolean();
    job.run(
        peers + 1,
        world -> {
          if (world.rank() == 0) {
            victim.complete(Thread.currentThread());
            List<Request> sends =
                IntStream.rangeClosed(1, peers)
                    .mapToObj(to -> world.isendSync(Buffer.of(new int[] {to}), to, 0))
                    .toList();
            while (!stormEnded.get()) {
              connected.set(sends.stream().allMatch(Request::isDone));
            }
            assertThat(Thread.interrupted()).isTrue();
            Request.awaitAll(sends);
            return;
          }
          int[] value = {-1};
          Request receive = world.ireceive(Buffer.of(value), 0, 0);
          if (world.rank() == 1) {
            do {
              victim.get().interrupt();
            } while (!connected.get());
            stormEnded.set(true);
          }
          receive.await();
          assertThat(value).containsExactly(world.rank());
        });
  }

  private static void assertInterrupted(ThrowingCallable blockingCall) {
    Throwable thrown = catchThrowable(blockingCall);
    assertThat(Thread.interrupted()).as("the interrupt flag is kept").isTrue();
    assertThat(thrown).isInstanceOf(CancelledException.class);
  }
}
