package io.parley.recovery;

import static io.parley.Communicator.ANY_SOURCE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.DeadlockException;
import io.parley.Op;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Program;
import io.parley.Request;
import io.parley.Window;
import io.parley.internal.job.LocalJob;
import io.parley.internal.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deadlocks among ranks that are threads, and waits that only look like one. */
@Timeout(30)
class DeadlockTest {
  /** About three times what a verdict takes. */
  private static final long SLOW_MS = 600;

  @ParameterizedTest
  @ValueSource(strings = {"auto", "ipc"})
  void aCycleIsThrownWithItsCallsAndNearMisses(String link) {
    int line = new Throwable().getStackTrace()[0].getLineNumber();
    Program program =
        world -> {
          world.send(Buffer.of(new int[3]), (world.rank() + 2) % 3, 8);
          world.receive(Buffer.of(new int[3]), (world.rank() + 1) % 3, 7);
        };
    assertThatThrownBy(() -> run(link, 3, program))
        .isInstanceOf(DeadlockException.class)
        .hasMessageStartingWith("deadlock, in the cycle rank 0 -> rank 1 -> rank 2 -> rank 0\n")
        .hasMessageContainingAll(
            "rank 2 is in receive at " + getClass().getName(),
            "(DeadlockTest.java:" + (line + 4) + ")",
            "waiting for its receive from rank 1 with tag 7",
            "near miss: 3 ints from rank 1 with tag 8");
  }

  @Test
  void everyKindOfWaitIsExplainedAndRanksCanGoOn() {
    run(
        2,
        world -> {
          int other = 1 - world.rank();
          assertThat(deadlockOf(world, () -> world.sendSync(Buffer.empty(), other, 3)))
              .contains(
                  "rank 0 -> rank 1 -> rank 0",
                  "rank 1 is in sendSync at",
                  "synchronous send to rank 0 with tag 3");

          Communicator copy = world.duplicate();
          assertThat(
                  deadlockOf(
                      world, world.rank() == 0 ? copy::barrier : () -> copy.probe(ANY_SOURCE, 4)))
              .contains("rank 0 is in barrier at", "message from rank 1", "rank 1 is in probe at");
          assertThat(
                  deadlockOf(
                      world, world.rank() == 0 ? () -> copy.agree(1) : () -> copy.probe(0, 4)))
              .contains("rank 0 is in agree at");

          List<Request> requests =
              List.of(
                  world.ireceive(Buffer.empty(), other, 5),
                  world.ireceive(Buffer.empty(), other, 6));
          assertThat(deadlockOf(world, () -> Request.awaitAny(requests)))
              .contains("rank 0 is in awaitAny at", "rank 1 with tag 5", "rank 1 with tag 6");
          world.send(Buffer.empty(), other, 5);
          world.send(Buffer.empty(), other, 6);
          assertThat(Request.awaitAll(requests)).hasSize(2);

          try (Window window = world.expose(Buffer.of(new int[1]))) {
            window.lock(world.rank());
            world.barrier();
            assertThat(deadlockOf(world, () -> window.lock(other)))
                .contains("rank 0 is in lock at", "its lock at rank 1", "its lock at rank 0");
            window.unlock(world.rank());
            window.lock(other);
            window.unlock(other);
          }
          assertThat(world.tryProbe(other, 3)).as("the send that was given up").isEmpty();
          world.barrier(); // A probe for a rank that has closed would fail.
        });
  }

  @Test
  void aMessageSentAfterTheVerdictIsReceivedOnce() {
    run(
        2,
        world -> {
          int other = 1 - world.rank();
          for (int round = 1; round <= 3; round++) {
            int[] got = {0};
            try {
              world.receive(Buffer.of(got), other, 0);
              world.send(Buffer.of(new int[] {round}), other, 0);
            } catch (DeadlockException _) {
              assertThat(got).containsExactly(0);
              world.sendReceive(Buffer.of(new int[] {round}), other, 0, Buffer.of(got), other, 0);
            }
            assertThat(got).containsExactly(round);
          }
        });
  }

  @Test
  void aRankThatWaitsForItselfIsDeadlocked() {
    assertThatThrownBy(() -> run(1, world -> world.sendSync(Buffer.empty(), 0, 0)))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContaining("rank 0 -> rank 0");
  }

  @Test
  void aWaitForAFinishedRankFailsByItsName() {
    Program program =
        world -> {
          if (world.rank() == 0) {
            world.receive(Buffer.empty(), 1, 0);
          }
        };
    assertThat(catchThrowableOfType(PeerFailedException.class, () -> run(2, program)).rank())
        .isEqualTo(1);
  }

  @Test
  void threadsThatCannotWakeHideNoDeadlock() throws Exception {
    var never = new CountDownLatch(1);
    try (var earlier = Executors.newCachedThreadPool();
        var virtual = Executors.newVirtualThreadPerTaskExecutor();
        var later = Executors.newScheduledThreadPool(1)) {
      for (var executor : List.of(earlier, virtual)) {
        Future<?> _ =
            executor.submit(
                () -> {
                  never.await();
                  return 0;
                });
      }
      earlier.submit(() -> {}).get();
      Program program =
          world -> {
            later.submit(() -> {}).get();
            world.receive(Buffer.empty(), 1 - world.rank(), 0);
          };
      try {
        assertThatThrownBy(() -> run(2, program)).isInstanceOf(DeadlockException.class);
      } finally {
        never.countDown();
      }
    }
  }

  @Test
  void aSlowRankIsNoDeadlock() {
    run(
        3,
        world -> {
          if (world.rank() == 2) {
            dawdle();
          }
          assertThat(world.allReduce(1, Op.SUM)).isEqualTo(3);
        });
  }

  @Test
  void aTimedWaitIsNoDeadlock() {
    run(
        2,
        world -> {
          if (world.rank() == 0) {
            Request answer = world.ireceive(Buffer.empty(), 1, 0);
            assertThatThrownBy(() -> answer.await(Duration.ofMillis(SLOW_MS)))
                .isInstanceOf(DeadlineException.class);
            world.send(Buffer.empty(), 1, 0);
            answer.await();
          } else {
            world.receive(Buffer.empty(), 0, 0);
            world.send(Buffer.empty(), 0, 0);
          }
        });
  }

  @Test
  void anotherThreadMayStillSend() {
    assertRescuedBy(send -> Thread.ofPlatform().start(slowly(send)));
    assertRescuedBy(send -> Thread.ofVirtual().start(slowly(send)));
  }

  @Test
  void aDelayedTaskMayStillSend() throws Exception {
    assertRescuedBy(CompletableFuture.delayedExecutor(SLOW_MS, MILLISECONDS)::execute);
    try (var timer = Executors.newScheduledThreadPool(1);
        var pool = new ForkJoinPool(1)) {
      for (var executor : List.of(timer, pool)) {
        executor
            .schedule(() -> {}, 1, MILLISECONDS)
            .get(); // So its threads are older than the job.
        assertRescuedBy(
            send -> {
              Future<?> _ = executor.schedule(send, SLOW_MS, MILLISECONDS);
            });
      }
    }
  }

  @Test
  void theEndOfAChildProcessMayStillSend() throws Exception {
    Process child = new ProcessBuilder("sleep", Double.toString(SLOW_MS / 1000.0)).start();
    try {
      assertRescuedBy(
          send -> {
            Future<?> _ = child.onExit().thenRun(send);
          });
    } finally {
      child.destroyForcibly();
    }
  }

  /** Both ranks wait for each other, until the task that rank 0 hands over has run. */
  private static void assertRescuedBy(Consumer<Runnable> rescuer) {
    run(
        2,
        world -> {
          int[] got = {0};
          if (world.rank() == 0) {
            rescuer.accept(() -> world.send(Buffer.of(new int[] {42}), 1, 0));
          }
          world.receive(Buffer.of(got), 1 - world.rank(), 0);
          if (world.rank() == 1) {
            world.send(Buffer.of(got), 0, 0);
          }
          assertThat(got).containsExactly(42);
        });
  }

  /** The barrier keeps one rank's next step from ending the other's wait. */
  private static String deadlockOf(Communicator world, ThrowingCallable call) {
    DeadlockException deadlock = catchThrowableOfType(DeadlockException.class, call);
    assertThat(deadlock).isNotNull();
    world.barrier();
    return deadlock.getMessage();
  }

  private static Runnable slowly(Runnable task) {
    return () -> {
      dawdle();
      task.run();
    };
  }

  private static void dawdle() {
    long endNs = System.nanoTime() + MILLISECONDS.toNanos(SLOW_MS);
    while (endNs - System.nanoTime() > 0) {
      LockSupport.parkNanos(endNs - System.nanoTime());
    }
  }

  private static void run(int ranks, Program program) {
    run("auto", ranks, program);
  }

  private static void run(String link, int ranks, Program program) {
    LocalJob.with(
        Settings.load(Map.of("parley.hang-report", "40ms", "parley.link", link)),
        () -> Parley.run(ranks, program));
  }
}
