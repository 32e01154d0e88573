package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static io.parley.Communicator.NO_PEER;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import io.parley.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which receive gets which message. */
class MatchingTest {
  private static final int MESSAGES = 1000;

  @OnEveryPath
  void tagsSelectMessagesOutOfOrder(Job job) {
    job.run(
        world -> {
          var sends = new ArrayList<Request>();
          for (int tag = 1; tag <= 3; tag++) {
            sends.add(world.isend(Buffer.of(new int[] {10 * tag}), 1, tag));
          }
          Request.awaitAll(sends);
        },
        world -> {
          for (int tag : new int[] {3, 1, 2}) {
            int[] into = {-1, -1};
            Status status = world.receive(Buffer.of(into), 0, tag);
            assertStatus(status, 0, tag, 1);
            assertThat(status.bytes()).isEqualTo(Integer.BYTES);
            assertThat(into).containsExactly(10 * tag, -1);
          }
        });
  }

  @OnEveryPath
  void mixedSizesMatchInSendOrderWhenReceivesAreEarly(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          Request.awaitAll(startAlternatingSends(world));
        },
        world -> receiveAlternating(world, () -> signal(world, 0)));
  }

  @OnEveryPath
  void mixedSizesMatchInSendOrderWhenReceivesAreLate(Job job) {
    job.run(
        world -> {
          List<Request> sends = startAlternatingSends(world);
          signal(world, 1);
          Request.awaitAll(sends);
        },
        world -> {
          awaitSignal(world, 0);
          receiveAlternating(world, () -> {});
        });
  }

  @OnEveryPath
  void theOldestFittingReceiveWins(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          for (int value = 1; value <= 3; value++) {
            sendInt(world, value, 1, 5);
          }
        },
        world -> {
          var values = new int[3];
          Buffer slots = Buffer.of(values);
          List<Request> receives =
              List.of(
                  world.ireceive(slots.slice(0, 1), ANY_SOURCE, 5),
                  world.ireceive(slots.slice(1, 1), 0, 5),
                  world.ireceive(slots.slice(2, 1), 0, ANY_TAG));
          signal(world, 0);
          Request.awaitAll(receives).forEach(status -> assertStatus(status, 0, 5, 1));
          assertThat(values).containsExactly(1, 2, 3);
        });
  }

  @OnEveryPath
  void wildcardsSeeEachSendersValuesOnceAndInOrder(Job job) {
    job.run(
        4,
        world -> {
          if (world.rank() > 0) {
            for (int value = 0; value < 100; value++) {
              sendInt(world, value, 0, 1000 * world.rank() + value);
            }
            return;
          }
          var next = new int[4];
          for (int i = 0; i < 300; i++) {
            int[] value = {-1};
            Status status = world.receive(Buffer.of(value), ANY_SOURCE, ANY_TAG);
            assertThat(value[0]).isEqualTo(next[status.source()]++);
            assertThat(status.tag()).isEqualTo(1000 * status.source() + value[0]);
          }
          assertThat(next).containsExactly(0, 100, 100, 100);
        });
  }

  @OnEveryPath
  void aSendToSelfWorksWithTheReceiveBeforeOrAfter(Job job) {
    job.run(
        2,
        world -> {
          int self = world.rank();
          for (Memory memory : Memory.values()) {
            for (int bytes : new int[] {0, 8, 4 * E}) {
              Inbox early = memory.inbox(4 * E);
              Request receive = world.ireceive(early.buffer(), self, 1);
              world.isend(memory.message(bytes, 1), self, 1).await();
              assertStatus(receive.await(), self, 1, bytes);
              early.assertHolds(bytes, 1);

              Request send = world.isend(memory.message(bytes, 2), self, 2);
              memory.inbox(4 * E).expect(world, self, 2, bytes, 2);
              send.await();
            }
          }
        });
  }

  @OnEveryPath
  void anEmptyMessageMatchesLikeAnyOther(Job job) {
    job.run(
        world -> {
          world.send(Buffer.empty(), 1, 0);
          sendInt(world, 7, 1, 0);
        },
        world -> {
          Memory.HEAP.inbox(8).expect(world, 0, 0, 0, 0);
          assertThat(receiveInt(world, 0, 0)).isEqualTo(7);
        });
  }

  @OnEveryPath
  void theNullPeerCompletesAtOnce(Job job) {
    job.run(
        world -> {
          Inbox inbox = Memory.HEAP.inbox(8);
          Buffer large = Memory.HEAP.message(4 * E, 1);
          world.send(large, NO_PEER, 3);
          world.sendSync(large, NO_PEER, 3);
          assertThat(world.isend(large, NO_PEER, 3).isDone()).isTrue();
          assertThat(world.ireceive(inbox.buffer(), NO_PEER, 3).isDone()).isTrue();
          for (Status status :
              List.of(
                  world.receive(inbox.buffer(), NO_PEER, 3),
                  world.sendReceive(large, NO_PEER, 3, inbox.buffer(), NO_PEER, 3),
                  world.probe(NO_PEER, 3),
                  world.tryProbe(NO_PEER, 3).orElseThrow(),
                  world.awaitMessage(NO_PEER, 3).ireceive(inbox.buffer()).await())) {
            assertStatus(status, NO_PEER, ANY_TAG, 0);
          }
          inbox.assertUntouched();
        });
  }

  @OnEveryPath
  void sendReceiveShiftsLargeMessagesRoundARing(Job job) {
    job.run(
        3,
        world -> {
          int right = (world.rank() + 1) % 3;
          int left = (world.rank() + 2) % 3;
          Inbox inbox = Memory.NATIVE.inbox(5 * E);
          Buffer data = Memory.NATIVE.message(4 * E, world.rank());
          assertStatus(
              world.sendReceive(data, right, right, inbox.buffer(), left, world.rank()),
              left,
              world.rank(),
              4 * E);
          inbox.assertHolds(4 * E, left);
        });
  }

  private static int alternatingBytes(int message) {
    return message % 2 == 0 ? 8 : 4 * E;
  }

  private static List<Request> startAlternatingSends(Communicator world) {
    return IntStream.range(0, MESSAGES)
        .mapToObj(
            i ->
                world.isend(
                    (i % 4 < 2 ? Memory.HEAP : Memory.NATIVE).message(alternatingBytes(i), i),
                    1,
                    0))
        .toList();
  }

  private static void receiveAlternating(Communicator world, Runnable whenPosted) {
    List<Inbox> inboxes =
        Stream.generate(() -> Memory.NATIVE.inbox(4 * E)).limit(MESSAGES).toList();
    List<Request> receives =
        inboxes.stream().map(inbox -> world.ireceive(inbox.buffer(), 0, 0)).toList();
    whenPosted.run();
    for (int i = 0; i < MESSAGES; i++) {
      assertStatus(receives.get(i).await(), 0, 0, alternatingBytes(i));
      inboxes.get(i).assertHolds(alternatingBytes(i), i);
    }
  }
}
