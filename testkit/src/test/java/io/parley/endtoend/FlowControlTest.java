package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.counter;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Message;
import io.parley.ParleyException;
import io.parley.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Credits bound what a receiver must buffer, and running out of them stops nothing else. */
class FlowControlTest {
  private static final int BUDGET = 16 * E;

  @OnEveryVariant
  void aSenderIsHeldBackWhileItsReceiverPostsNothing(Job job) {
    assertHeldBack(job, Duration.ofMillis(100));
  }

  @Test
  @Tag("long")
  void aSenderIsHeldBackForLongerThanTheLinksOwnTimers() {
    Job ipc = Job.hostVariants().findFirst().orElseThrow().with("link", "ipc");
    assertHeldBack(ipc, Duration.ofSeconds(5));
  }

  private static void assertHeldBack(Job job, Duration pause) {
    int messages = job.isOnNetwork() ? 2_000 : 100_000;
    int bytes = 1024;
    var sent = new AtomicInteger();
    job.with("credit", BUDGET)
        .run(
            world -> {
              var data = new int[bytes / Integer.BYTES];
              for (int i = 0; i < messages; i++) {
                Arrays.fill(data, i);
                world.send(Buffer.of(data), 1, 0);
                sent.incrementAndGet();
              }
            },
            world -> {
              world.probe(0, 0);
              Thread.sleep(pause);
              assertThat(counter(world, "bytes.unexpected")).isBetween(0L, (long) BUDGET);
              assertThat(sent.get()).isLessThanOrEqualTo(BUDGET / bytes);
              var into = new int[bytes / Integer.BYTES];
              var expected = new int[into.length];
              for (int i = 0; i < messages; i++) {
                world.receive(Buffer.of(into), 0, 0);
                Arrays.fill(expected, i);
                assertThat(Arrays.mismatch(into, expected)).isEqualTo(-1);
                if (i % 1000 == 0) {
                  assertThat(counter(world, "bytes.unexpected")).isLessThanOrEqualTo(BUDGET);
                }
              }
            });
  }

  @OnEveryVariant
  void withoutCreditTowardsOnePeerEverythingElseFlows(Job job) {
    int flood = 64;
    job.with("credit", BUDGET)
        .run(
            world -> {
              world.barrier();
              List<Request> held = startSends(world, flood, 1);
              sendInt(world, 1, 2, 0);
              assertThat(receiveInt(world, 2, 0)).isEqualTo(2);
              // Rank 1 can finish these only if acknowledgements and credits still reach it.
              Memory.HEAP.inbox(4 * E).expect(world, 1, 2, 4 * E, 0);
              receiveInOrder(world, flood, 1);
              assertThat(held.getLast().isDone()).as("the send without credit").isFalse();
              signal(world, 1);
              Request.awaitAll(held);
            },
            world -> {
              world.barrier();
              world.sendSync(Memory.HEAP.message(4 * E, 0), 0, 2);
              for (int i = 0; i < flood; i++) {
                world.send(Memory.HEAP.message(E, i), 0, 1);
              }
              assertThat(counter(world, "bytes.unexpected")).isLessThanOrEqualTo(BUDGET);
              awaitSignal(world, 0);
              receiveInOrder(world, flood, 0);
            },
            world -> {
              world.barrier();
              sendInt(world, receiveInt(world, 0, 0) + 1, 0, 0);
            });
  }

  @OnEveryVariant
  void returnedCreditKeepsSmallMessagesEager(Job job) {
    int messages = 100;
    job.with("credit", BUDGET)
        .run(
            2,
            world -> {
              world.barrier();
              for (int i = 0; i < messages; i++) {
                if (world.rank() == 0) {
                  world.send(Memory.HEAP.message(E, i), 1, 0);
                  awaitSignal(world, 1);
                } else {
                  Memory.HEAP.inbox(E).expect(world, 0, 0, E, i);
                  signal(world, 0);
                }
              }
              assertThat(counter(world, "bytes.eager")).isEqualTo((long) messages * E);
            });
  }

  @OnEveryVariant
  void aLaterTagIsReachedBehindSendsFarOverBudget(Job job) {
    job.with("credit", BUDGET)
        .run(
            2,
            world -> {
              int peer = 1 - world.rank();
              var sends = new ArrayList<>(startSends(world, 1000, peer));
              sends.add(world.isend(Memory.HEAP.message(E, -1), peer, 2));
              Memory.HEAP.inbox(E).expect(world, peer, 2, E, -1);
              assertThat(counter(world, "bytes.unexpected")).isLessThanOrEqualTo(BUDGET);
              receiveInOrder(world, 1000, peer);
              Request.awaitAll(sends);
            });
  }

  @OnEveryVariant
  void sendsBeyondTheCreditFlowAgainAsItReturns(Job job) {
    int flood = 200;
    job.with("credit", BUDGET)
        .run(
            world -> {
              List<Request> sends = startSends(world, flood, 1);
              signal(world, 1);
              // Rank 1 has taken only the first eight, so only returned credit can have sent this.
              sends.get(BUDGET / E + 1).await();
              assertThat(sends.getLast().isDone()).isFalse();
              signal(world, 1);
              Request.awaitAll(sends);
              assertThat(counter(world, "bytes.eager")).isEqualTo((long) flood * E);
            },
            world -> {
              awaitSignal(world, 0);
              for (int i = 0; i < flood; i++) {
                if (i == 8) {
                  awaitSignal(world, 0);
                }
                Memory.HEAP.inbox(E).expect(world, 0, 1, E, i);
                assertThat(counter(world, "bytes.unexpected")).isLessThanOrEqualTo(BUDGET);
              }
            });
  }

  @OnEveryVariant
  void oneRequestTooManyFailsAndNamesTheLimit(Job job) {
    job.with("max-requests", 4)
        .run(
            world -> {
              List<Request> open = fillRequestLimit(world, 4);
              assertThatThrownBy(() -> sendInt(world, 7, 0, 0))
                  .isInstanceOf(ParleyException.class)
                  .hasMessageContaining("parley.max-requests");
              assertThat(open).allMatch(Request::cancel);
            });
  }

  @OnEveryVariant
  void aClaimedMessageIsNotLostAtTheRequestLimit(Job job) {
    job.with("max-requests", 4)
        .run(
            world -> {
              sendInt(world, 7, 0, 0);
              Message message = world.awaitMessage(0, 0);
              List<Request> open = fillRequestLimit(world, 4);
              var value = new int[1];
              message.ireceive(Buffer.of(value)).await();
              assertThat(value).containsExactly(7);
              assertThat(open).allMatch(Request::cancel);
            });
  }

  private static List<Request> fillRequestLimit(Communicator world, int limit) {
    return Stream.generate(() -> world.ireceive(Buffer.empty(), world.rank(), 9))
        .limit(limit)
        .toList();
  }

  private static List<Request> startSends(Communicator world, int count, int to) {
    return IntStream.range(0, count)
        .mapToObj(i -> world.isend(Memory.HEAP.message(E, i), to, 1))
        .toList();
  }

  private static void receiveInOrder(Communicator world, int count, int from) {
    for (int i = 0; i < count; i++) {
      Memory.HEAP.inbox(E).expect(world, from, 1, E, i);
    }
  }
}
