package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static io.parley.endtoend.Talk.signal;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Memory from the library, and memory that goes away while the library uses it. */
@Tag("long")
class ArenaTest {
  private static final int LARGE = 64 * E;

  @OnEveryVariant
  void newArenaGivesZeroedAlignedMemoryThatCarriesMessages(Job job) {
    job.run(
        2,
        world -> {
          try (Arena arena = world.newArena()) {
            assertThat(arena.allocate(3).toArray(JAVA_BYTE)).containsExactly(0, 0, 0);
            assertThat(arena.allocate(8, 4096).address() % 4096).isZero();
            int peer = 1 - world.rank();
            MemorySegment data =
                arena.allocate(LARGE).copyFrom(Memory.HEAP.pattern(LARGE, world.rank()));
            var inbox = new Inbox(arena.allocate(2L * LARGE));
            world.sendReceive(Buffer.of(data), peer, 0, inbox.buffer(), peer, 0);
            inbox.assertHolds(LARGE, peer);
          }
        });
  }

  @OnEveryVariant
  void newArenaIsSharedAndOutlivesTheCommunicator(Job job) {
    var arena = new AtomicReference<Arena>();
    var memory = new AtomicReference<MemorySegment>();
    job.run(
        world -> {
          arena.set(world.newArena());
          memory.set(arena.get().allocateFrom(JAVA_INT, 1, 2, 3));
        });
    try (Arena survivor = arena.get()) {
      assertThat(memory.get().toArray(JAVA_INT)).containsExactly(1, 2, 3);
      assertThat(survivor.allocate(LARGE).byteSize()).isEqualTo(LARGE);
    }
    assertThat(memory.get().scope().isAlive()).isFalse();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("everyWayToMove")
  void closingTheSendersArenaFailsBothRequestsAndNothingElse(Job job) {
    job.run(
        world -> {
          Request send;
          try (Arena arena = Arena.ofShared()) {
            send = world.isend(Buffer.of(arena.allocate(LARGE)), 1, 0);
            awaitSignal(world, 1);
          }
          signal(world, 1);
          assertFailsForTheArena(send::await);
          world.send(Memory.NATIVE.message(LARGE, 1), 1, 0);
        },
        world -> {
          world.probe(0, 0);
          signal(world, 0);
          awaitSignal(world, 0);
          assertThatThrownBy(() -> world.receive(Memory.NATIVE.inbox(LARGE).buffer(), 0, 0))
              .isInstanceOf(ParleyException.class);
          Memory.NATIVE.inbox(LARGE).expect(world, 0, 0, LARGE, 1);
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("everyWayToMove")
  void closingTheReceiversArenaFailsItsRequestAndFreesTheSender(Job job) {
    int[] sizes = {8, LARGE};
    job.run(
        world -> {
          for (int bytes : sizes) {
            awaitSignal(world, 1);
            endsEitherWay(world.isend(Memory.NATIVE.message(bytes, 1), 1, 0));
            world.send(Memory.NATIVE.message(bytes, 2), 1, 0);
          }
        },
        world -> {
          for (int bytes : sizes) {
            Request receive;
            try (Arena arena = Arena.ofShared()) {
              receive = world.ireceive(Buffer.of(arena.allocate(bytes)), 0, 0);
            }
            signal(world, 0);
            assertFailsForTheArena(receive::await);
            Memory.NATIVE.inbox(bytes).expect(world, 0, 0, bytes, 2);
          }
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("everyWayToMove")
  void anArenaClosedWhileBytesMoveNeverGivesWrongData(Job job) {
    int bytes = 16 << 20;
    MemorySegment expected = Memory.NATIVE.allocate(bytes).fill((byte) 1);
    MemorySegment into = Memory.NATIVE.allocate(bytes);
    job.run(
        world -> {
          Arena arena = Arena.ofShared();
          Request send = world.isend(Buffer.of(arena.allocate(bytes).copyFrom(expected)), 1, 0);
          awaitSignal(world, 1);
          closeBetweenNativeCalls(arena);
          endsEitherWay(send);
          sendInt(world, 7, 1, 0);
        },
        world -> {
          world.probe(0, 0);
          Request receive = world.ireceive(Buffer.of(into), 0, 0);
          signal(world, 0);
          if (endsEitherWay(receive)) {
            assertThat(into.mismatch(expected)).isEqualTo(-1);
          }
          assertThat(receiveInt(world, 0, 0)).isEqualTo(7);
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("everyWayToMove")
  void aReceiversArenaClosedWhileBytesArriveLeavesTheChannelWhole(Job job) {
    int bytes = 16 << 20;
    Buffer data = Buffer.of(Memory.NATIVE.allocate(bytes).fill((byte) 1));
    job.run(
        world -> {
          endsEitherWay(world.isend(data, 1, 0));
          world.send(Memory.NATIVE.message(LARGE, 2), 1, 0);
        },
        world -> {
          Arena arena = Arena.ofShared();
          MemorySegment into = arena.allocate(bytes);
          Request receive = world.ireceive(Buffer.of(into), 0, 0);
          while (!receive.isDone() && into.get(JAVA_BYTE, bytes / 8) == 0) {
            Thread.onSpinWait();
          }
          closeBetweenNativeCalls(arena);
          endsEitherWay(receive);
          Memory.NATIVE.inbox(LARGE).expect(world, 0, 0, LARGE, 2);
        });
  }

  @OnEveryVariant
  void anArenaThatClosesUnderACopyDoesNotInterruptTheCopyingThread(Job job) {
    int bytes = 4 << 20;
    // Streamed, since closing fails while a native call uses the arena.
    job.with("remote-memory", "none")
        .run(
            1,
            world -> {
              Buffer data = Memory.HEAP.message(bytes, 1);
              for (int round = 0; round < 30; round++) {
                Arena arena = Arena.ofShared();
                Request receive = world.ireceive(Buffer.of(arena.allocate(bytes)), 0, 0);
                Request send = world.isend(data, 0, 0);
                Thread closer = Thread.ofPlatform().start(arena::close);
                endsEitherWay(receive);
                endsEitherWay(send);
                assertThat(Thread.interrupted()).isFalse();
                closer.join();
              }
            });
  }

  @OnEveryVariant
  void aSendFromAnArenaThatIsAlreadyClosedDeliversNothing(Job job) {
    job.run(
        world -> {
          Buffer gone;
          try (Arena arena = Arena.ofShared()) {
            gone = Buffer.of(arena.allocate(8));
          }
          world.barrier();
          assertFailsForTheArena(() -> world.send(gone, 1, 0));
          sendInt(world, 7, 1, 0);
        },
        world -> {
          world.barrier();
          assertThat(receiveInt(world, 0, 0)).isEqualTo(7);
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("everyWayToMove")
  void aLargeSendFromAnArenaThatIsAlreadyClosedFailsAndTheRankGoesOn(Job job) {
    job.run(
        world -> {
          Buffer gone;
          try (Arena arena = Arena.ofShared()) {
            gone = Buffer.of(arena.allocate(LARGE));
          }
          Request receive = world.ireceive(Memory.NATIVE.inbox(LARGE).buffer(), 0, 0);
          assertFailsForTheArena(() -> world.send(gone, 0, 0));
          receive.cancel();
          assertThatThrownBy(receive::await).isInstanceOf(ParleyException.class);
        });
  }

  /** The JDK refuses to close an arena while a socket is reading or writing it. */
  private static void closeBetweenNativeCalls(Arena arena) {
    while (true) {
      try {
        arena.close();
        return;
      } catch (IllegalStateException refused) {
        assertThat(refused).hasMessageContaining("acquired");
      }
    }
  }

  static Stream<Job> everyWayToMove() {
    return Stream.concat(
        Job.hostVariants()
            .flatMap(
                job ->
                    Stream.of(
                        job,
                        job.with("rendezvous", "stream"),
                        job.with("remote-memory", "cma").with("rendezvous", "get"))),
        Job.networkVariants());
  }

  private static void assertFailsForTheArena(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(ParleyException.class).hasMessageContaining("arena");
  }

  /** Returns whether the request succeeded. */
  private static boolean endsEitherWay(Request request) {
    try {
      request.await();
      return true;
    } catch (ParleyException failure) {
      assertThat(failure).isNotInstanceOf(PeerFailedException.class).hasMessageContaining("arena");
      return false;
    }
  }
}
