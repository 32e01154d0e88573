package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.parley.Buffer;
import io.parley.Message;
import java.util.concurrent.CompletableFuture;

/** Looking at a message before receiving it. */
class ProbeTest {
  @OnEveryPath
  void aProbeGivesTheFullSizeAndLeavesTheMessageQueued(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          world.send(Memory.HEAP.message(4 * E, 1), 1, 9);
        },
        world -> {
          assertThat(world.tryProbe(ANY_SOURCE, ANY_TAG)).isEmpty();
          signal(world, 0);
          assertStatus(world.probe(ANY_SOURCE, ANY_TAG), 0, 9, 4 * E);
          assertStatus(world.probe(0, 9), 0, 9, 4 * E);
          assertThat(world.tryProbe(0, 9).orElseThrow().bytes()).isEqualTo(4 * E);
          assertThat(world.tryProbe(0, 8)).isEmpty();
          Memory.HEAP.inbox(4 * E).expect(world, 0, 9, 4 * E, 1);
        });
  }

  @OnEveryPath
  void aMatchedProbeTakesTheFirstMessageForItsHandle(Job job) {
    job.run(
        world -> {
          sendInt(world, 1, 1, 0);
          sendInt(world, 2, 1, 0);
          signal(world, 1);
        },
        world -> {
          awaitSignal(world, 0);
          Message message = world.awaitMessage(0, 0);
          assertThat(receiveInt(world, 0, 0)).isEqualTo(2);
          int[] value = {-1, -1};
          assertStatus(message.ireceive(Buffer.of(value)).await(), 0, 0, 1);
          assertThat(value).containsExactly(1, -1);
          assertThatIllegalStateException().isThrownBy(() -> message.ireceive(Buffer.of(value)));
        });
  }

  @OnEveryPath
  void nextMessageTellsASizeThatWasNotKnown(Job job) {
    int[] sizes = {0, 13, 4 * E + 1};
    job.run(
        world -> {
          for (int bytes : sizes) {
            awaitSignal(world, 1);
            world.send(Memory.HEAP.message(bytes, 1), 1, 4);
          }
        },
        world -> {
          for (int bytes : sizes) {
            CompletableFuture<Message> next =
                world.nextMessage(ANY_SOURCE, 4).toCompletableFuture();
            assertThat(next).isNotDone();
            signal(world, 0);
            Message message = next.get();
            assertStatus(message.status(), 0, 4, bytes);
            Inbox inbox = Memory.HEAP.inbox(bytes);
            message.ireceive(inbox.buffer()).await();
            inbox.assertHolds(bytes, 1);
          }
        });
  }

  @OnEveryPath
  void pollingTryProbeAloneFindsAMessage(Job job) {
    job.run(
        world -> world.send(Buffer.of(new double[3]), 1, 2),
        world -> {
          while (world.tryProbe(0, 2).isEmpty()) {
            Thread.onSpinWait();
          }
          assertThat(world.probe(0, 2).bytes()).isEqualTo(3 * Double.BYTES);
          assertStatus(world.receive(Buffer.of(new double[4]), 0, 2), 0, 2, 3);
        });
  }
}
