package io.parley.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.Request;
import io.parley.contract.Availability;
import io.parley.internal.job.LocalJob;
import io.parley.internal.request.Operation;
import io.parley.internal.settings.Settings;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who copies, when the choice is left to Parley. */
class SharingTest {
  private static final long BYTES = 1 << 20;

  @ParameterizedTest
  @ValueSource(strings = {"auto", "mapped", "libfabric"})
  void whenBothRanksWaitEachMovesHalf(String memory) {
    run(
        memory,
        (world, message) -> {
          if (world.rank() == 0) {
            Request send = world.isend(message.filled().buffer, 1, 0);
            // The receiver's answer is then read by this thread, or while it is parked.
            send.await();
          } else {
            world.probe(0, 0);
            awaitParked("parley-rank-0");
            world.receive(message.buffer, 0, 0);
            message.assertFilled();
          }
          assertThat(world.counters())
              .containsEntry("bytes.get", BYTES / 2)
              .containsEntry("bytes.put", BYTES / 2);
        });
  }

  @ParameterizedTest
  @CsvSource({"auto, bytes.get", "mapped, bytes.put", "libfabric, bytes.get"})
  void whenTheReceiverIsSendingTooOneRankMovesAll(String memory, String counter) {
    run(
        memory,
        (world, message) -> {
          if (world.rank() == 0) {
            world.send(message.filled().buffer, 1, 0);
            world.receive(Buffer.empty(), 1, 1);
          } else {
            Request own = world.isendSync(Buffer.empty(), 0, 1);
            world.probe(0, 0);
            awaitParked("parley-rank-0");
            world.receive(message.buffer, 0, 0);
            message.assertFilled();
            own.await();
          }
          assertThat(world.counters()).containsEntry(counter, BYTES);
        });
  }

  @ParameterizedTest
  @CsvSource({"auto, false", "mapped, false", "mapped, true", "cma, false", "libfabric, false"})
  void aBusySenderCopiesNothing(String memory, boolean receiverSendsToo) {
    var sent = new Semaphore(0);
    var received = new Semaphore(0);
    run(
        memory,
        (world, message) -> {
          if (world.rank() == 0) {
            Request send = world.isend(message.filled().buffer, 1, 0);
            sent.release();
            received.acquireUninterruptibly();
            send.await();
            if (receiverSendsToo) {
              world.receive(Buffer.empty(), 1, 1);
            }
          } else {
            Optional<Request> own =
                receiverSendsToo
                    ? Optional.of(world.isendSync(Buffer.empty(), 0, 1))
                    : Optional.empty();
            sent.acquireUninterruptibly();
            try {
              world.receive(message.buffer, 0, 0);
            } finally {
              received.release();
            }
            message.assertFilled();
            own.ifPresent(Request::await);
          }
          assertThat(world.counters())
              .containsEntry("bytes.get", BYTES)
              .containsEntry("bytes.put", 0L)
              .containsEntry("bytes.streamed", 0L);
        });
  }

  @ParameterizedTest
  @CsvSource({"32768, true, 32768", "32776, true, 0", "65536, false, 65536"})
  void mappedMemoryHasAnEagerLimitOfItsOwn(int bytes, boolean mapped, long eagerBytes) {
    run(
        "mapped",
        (world, message) -> {
          Buffer buffer = mapped ? message.buffer.slice(0, bytes) : Buffer.of(new byte[bytes]);
          if (world.rank() == 0) {
            world.send(buffer, 1, 0);
            assertThat(world.counters()).containsEntry("bytes.eager", eagerBytes);
          } else {
            assertThat(world.receive(buffer, 0, 0).bytes()).isEqualTo(bytes);
          }
        });
  }

  /** A thread that waits for a request parks with that operation as its blocker. */
  private static void awaitParked(String name) {
    while (Thread.getAllStackTraces().keySet().stream()
        .noneMatch(
            thread ->
                thread.getName().equals(name)
                    && LockSupport.getBlocker(thread) instanceof Operation)) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private static void run(String memory, BiConsumer<Communicator, Segments> body) {
    org.junit.jupiter.api.Assumptions.assumeTrue(
        Runtime.getRuntime().availableProcessors() >= 2, "with one core the receiver always gets");
    Settings settings =
        Settings.load(Map.of("parley.remote-memory", memory, "parley.mapped-eager-limit", "32KiB"));
    Availability.assumeBackEnds(settings);
    LocalJob.with(
        settings,
        () ->
            Parley.run(
                2,
                world -> {
                  try (Arena arena = world.newArena()) {
                    body.accept(world, new Segments(arena, BYTES));
                    world.barrier();
                  }
                }));
  }
}
