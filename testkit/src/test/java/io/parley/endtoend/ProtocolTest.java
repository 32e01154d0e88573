package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.counter;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import io.parley.TruncatedException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Which protocol moves a message, as the counters tell, and what each does with too much data. */
class ProtocolTest {
  private static final int MIB = 1 << 20;

  @OnEveryVariant
  void theEagerLimitDividesEagerFromRendezvous(Job job) {
    job.run(
        2,
        world -> {
          world.barrier();
          for (int bytes : new int[] {1, E - 1, E, E + 1, 16 * MIB}) {
            Moved moved = transfer(world, Memory.NATIVE, Memory.NATIVE, bytes, 32 * MIB);
            assertThat(moved.eager)
                .as("eager bytes of %d", bytes)
                .isEqualTo(bytes <= E ? bytes : 0);
            assertThat(moved.streamed + moved.got + moved.put).isEqualTo(bytes <= E ? 0 : bytes);
          }
        });
  }

  @OnEveryVariant
  void anEagerMessageMayBeLargerThanAFrame(Job job) {
    job.with("eager-limit", MIB)
        .with("credit", 8 * MIB)
        .run(
            2,
            world -> {
              world.barrier();
              assertThat(transfer(world, Memory.HEAP, Memory.HEAP, MIB - 1, MIB))
                  .isEqualTo(new Moved(MIB - 1, 0, 0, 0));
              truncate(world, Memory.HEAP, MIB, MIB / 3, true);
              truncate(world, Memory.HEAP, MIB, MIB / 3, false);
            });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.parley.endtoend.Job#allRendezvousVariants")
  void aForcedRendezvousIsUsedWhereTheMemoryAllowsIt(Job job) {
    boolean takesHeap = job.has("remote-memory", "auto") && job.has("link", "auto");
    // Between processes, only memory from newArena() can be written, and "auto" jobs here use none.
    boolean writesNative = takesHeap || !job.has("remote-memory", "auto");
    job.run(
        2,
        world -> {
          world.barrier();
          for (Memory from : Memory.values()) {
            for (Memory into : Memory.values()) {
              int got =
                  job.has("rendezvous", "get") && (takesHeap || from == Memory.NATIVE) ? MIB : 0;
              int put =
                  job.has("rendezvous", "put")
                          && writesNative
                          && (takesHeap || into == Memory.NATIVE)
                      ? MIB
                      : 0;
              assertThat(transfer(world, from, into, MIB, MIB))
                  .as("%s to %s", from, into)
                  .isEqualTo(new Moved(0, MIB - got - put, got, put));
            }
          }
        });
  }

  @OnEveryPath
  void aTruncatedReceiveKeepsThePrefixAndFreesTheSender(Job job) {
    job.run(
        2,
        world -> {
          for (Memory memory : Memory.values()) {
            for (int[] sizes :
                new int[][] {
                  {100, 60}, {100, 0}, {4 * E, 2 * E}, {4 * E, 1}, {4 * E, 0}, {MIB, MIB - 1}
                }) {
              truncate(world, memory, sizes[0], sizes[1], true);
              truncate(world, memory, sizes[0], sizes[1], false);
            }
          }
        });
  }

  @OnEveryVariant
  void countersShowWhatIsWaitingAndWhatIsOpen(Job job) {
    job.run(
        world -> {
          awaitSignal(world, 1);
          world.send(Memory.HEAP.message(100, 1), 1, 0);
          signal(world, 1);
        },
        world -> {
          Map<String, Long> atFirst = world.counters();
          signal(world, 0);
          awaitSignal(world, 0);
          assertThat(counter(world, "bytes.unexpected")).isEqualTo(100);
          Memory.HEAP.inbox(100).expect(world, 0, 0, 100, 1);

          Request pending = world.ireceive(Buffer.empty(), 0, 1);
          assertThat(counter(world, "requests.open")).isEqualTo(1);
          assertThat(pending.cancel()).isTrue();
          assertThat(counter(world, "bytes.eager")).isEqualTo(100);
          assertThat(atFirst).as("an earlier snapshot").containsEntry("bytes.eager", 0L);
        });
  }

  private record Moved(long eager, long streamed, long got, long put) {
    static Moved soFar(Communicator world) {
      return new Moved(
          counter(world, "bytes.eager"),
          counter(world, "bytes.streamed"),
          counter(world, "bytes.get"),
          counter(world, "bytes.put"));
    }

    Moved since(Moved before) {
      return new Moved(
          eager - before.eager, streamed - before.streamed, got - before.got, put - before.put);
    }
  }

  /** Both ranks call this. Returns what the calling rank counted for the one message. */
  private static Moved transfer(
      Communicator world, Memory from, Memory into, int bytes, int capacity) {
    Moved before = Moved.soFar(world);
    if (world.rank() == 0) {
      awaitSignal(world, 1);
      world.send(from.message(bytes, bytes), 1, 0);
    } else {
      signal(world, 0);
      into.inbox(capacity).expect(world, 0, 0, bytes, bytes);
    }
    return Moved.soFar(world).since(before);
  }

  /** Both ranks call this. */
  private static void truncate(
      Communicator world, Memory memory, int bytes, int capacity, boolean postedFirst) {
    if (world.rank() == 0) {
      awaitSignal(world, 1);
      world.send(memory.message(bytes, 1), 1, 0);
      world.send(memory.message(bytes, 2), 1, 0);
      return;
    }
    Inbox inbox = memory.inbox(capacity);
    if (!postedFirst) {
      signal(world, 0);
      world.probe(0, 0);
    }
    Request receive = world.ireceive(inbox.buffer(), 0, 0);
    if (postedFirst) {
      signal(world, 0);
    }
    assertThatExceptionOfType(TruncatedException.class)
        .isThrownBy(receive::await)
        .withMessageContainingAll(Integer.toString(bytes), Integer.toString(capacity))
        .satisfies(truncated -> assertStatus(truncated.status(), 0, 0, capacity));
    memory.inbox(bytes).expect(world, 0, 0, bytes, 2);
    inbox.assertHolds(capacity, 1);
  }
}
