package io.parley.endtoend;

import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.signal;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.CollectiveMismatchException;
import io.parley.Op;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Window;
import io.parley.testkit.Simulation;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong around a window is an error, and never a hang. */
class WindowFailureTest {
  private static final int LARGE = 10_000;
  private static final int[] COUNTS = {1, 400, LARGE};

  @OnEveryBackEnd
  void theTargetsArenaIsClosed(Job job) {
    job.run(
        2,
        world -> {
          for (boolean used : new boolean[] {false, true}) {
            Arena arena = world.newArena();
            try (Window window = world.expose(longsIn(arena, LARGE))) {
              window.fence();
              if (used) {
                window.get(Buffer.of(new long[1]), 1 - world.rank(), 0);
              }
              window.fence();
              arena.close();
              window.fence();
              for (int count : COUNTS) {
                assertEachFails(window, 1 - world.rank(), Buffer.of(new long[count]));
              }
            }
          }
        });
  }

  @OnEveryBackEnd
  void theOriginsArenaIsClosed(Job job) {
    job.run(
        2,
        world -> {
          Buffer gone;
          try (Arena arena = world.newArena()) {
            gone = longsIn(arena, LARGE);
          }
          try (Arena arena = world.newArena();
              Window window = world.expose(longsIn(arena, LARGE))) {
            window.fence();
            // The window may lie where the freed memory did, and then a stray read finds this.
            assertThat(window.fetchAndAdd(10 + world.rank(), world.rank(), 0)).isZero();
            window.fence();
            int peer = 1 - world.rank();
            for (int count : COUNTS) {
              assertEachFails(window, peer, gone.slice(0, count));
            }
            assertThat(window.fetchAndAdd(1, peer, 0)).isEqualTo(10 + peer);
          }
        });
  }

  @Test
  void aGetIntoAClosedArenaFailsEvenIfTheTargetAnswersFirst() {
    Simulation.ranks(2)
        .explore(
            60,
            world -> {
              try (Window window = world.expose(Buffer.of(new long[LARGE]))) {
                window.fence();
                for (int count : COUNTS) {
                  window.get(closedLongs(count), 1 - world.rank(), 0);
                  assertThatThrownBy(window::fence).hasMessageContaining("arena");
                }
              }
            });
  }

  @OnEveryVariant
  void closeJoinsTheOthersAndUnlocksEvenIfAnAccessFailed(Job job) {
    job.run(
        2,
        world -> {
          Window window = world.expose(Buffer.of(new long[1]));
          if (world.rank() == 0) {
            window.lock(0);
            window.lock(1);
            window.put(closedLongs(1), 0, 0);
            signal(world, 1);
            assertThatThrownBy(window::close).hasMessageContaining("arena");
          } else {
            awaitSignal(world, 0);
            window.lock(1);
            window.close();
          }
        });
  }

  @OnEveryVariant
  void anAccessFailsOnceTheTargetsCloseHasFailed(Job job) {
    job.run(
        2,
        world -> {
          Window window = world.expose(Buffer.of(new long[1]));
          if (world.rank() == 0) {
            assertThatThrownBy(window::close).isInstanceOf(CollectiveMismatchException.class);
            signal(world, 1);
          } else {
            assertThatThrownBy(window::fence).isInstanceOf(CollectiveMismatchException.class);
            awaitSignal(world, 0);
            assertThatThrownBy(() -> window.lock(0))
                .hasMessageContaining("rank 0 has closed the window");
            assertThatThrownBy(window::close).isInstanceOf(CollectiveMismatchException.class);
          }
        });
  }

  @OnEveryVariant
  void anInterruptWithdrawsAClaimOnALock(Job job) {
    job.run(
        2,
        world -> {
          try (Window window = world.expose(Buffer.of(new long[1]))) {
            if (world.rank() == 0) {
              window.lock(0);
              world.barrier();
              awaitSignal(world, 1);
              window.unlock(0);
              window.lock(0);
              window.fetchAndAdd(3, 0, 0);
              signal(world, 1);
            } else {
              world.barrier();
              Thread.currentThread().interrupt();
              assertThatThrownBy(() -> window.lock(0)).isInstanceOf(CancelledException.class);
              assertThat(Thread.interrupted()).isTrue();
              signal(world, 0);
              awaitSignal(world, 0);
              window.lock(0);
              assertThat(window.fetchAndAdd(0, 0, 0)).isEqualTo(3);
            }
          }
        });
  }

  @OnEveryVariant
  void aLockWhoseHolderLeftFailsNamingIt(Job job) {
    job.runWithoutFinalBarrier(
        world -> {
          Window window = world.expose(Buffer.of(new long[1]));
          awaitSignal(world, 1);
          for (Consumer<Integer> lock :
              List.<Consumer<Integer>>of(window::lock, window::lockShared)) {
            var failure = catchThrowableOfType(PeerFailedException.class, () -> lock.accept(0));
            assertThat(failure).hasMessageContaining("held the lock");
            assertThat(failure.rank()).isEqualTo(1);
          }
          assertThatThrownBy(window::close).isInstanceOf(PeerFailedException.class);
          Job.assertNothingOpen(world);
        },
        world -> {
          world.expose(Buffer.empty()).lock(0);
          signal(world, 0);
        });
  }

  /** Rank 0 is the target. The survivors' last exchange shows that none needed the other to go. */
  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void aKilledTargetOrHolderIsNamedAndNoHalfUpdateIsSeen(int victim) {
    var failures = new AtomicInteger();
    Simulation.ranks(3)
        .kill(victim)
        .explore(
            150,
            world -> {
              try (Window window = world.expose(Buffer.of(new long[1000]))) {
                for (int round = 0; round < 2; round++) {
                  long[] values = new long[1000];
                  window.lock(0);
                  window.get(Buffer.of(values), 0, 0);
                  window.flush(0);
                  assertThat(values).containsOnly(values[0]);
                  Arrays.fill(values, values[0] + 1);
                  window.put(Buffer.of(values).slice(0, 500), 0, 0);
                  window.flush(0);
                  window.accumulate(Buffer.of(values).slice(500, 500), 0, 500, Op.MAX);
                  window.unlock(0);
                }
              } catch (PeerFailedException failure) {
                assertThat(failure.rank()).isEqualTo(victim);
                failures.incrementAndGet();
              }
              if (world.rank() != victim) {
                int other = 3 - victim - world.rank();
                world.sendReceive(Buffer.empty(), other, 0, Buffer.empty(), other, 0);
              }
            });
    assertThat(failures).hasPositiveValue();
  }

  /** The transfer fails before the death is known, as when a dead process cannot be mapped. */
  @Test
  void aTransferThatFailsByTheTargetsDeathNamesTheDeath() {
    var deaths = new AtomicInteger();
    Simulation.ranks(2)
        .kill(1)
        .explore(
            300,
            world -> {
              try (Window window = world.expose(Buffer.of(new long[LARGE]))) {
                for (int round = 0; round < 8 && world.rank() == 0; round++) {
                  window.lockShared(1);
                  window.get(Buffer.of(new long[LARGE]), 1, 0);
                  window.put(Buffer.of(new long[LARGE]), 1, 0);
                  window.unlock(1);
                }
              } catch (PeerFailedException failure) {
                deaths.incrementAndGet();
              }
            });
    assertThat(deaths).hasPositiveValue();
  }

  @Test
  void aFailedTransferIsReportedByTheFlush() {
    var failures = new AtomicInteger();
    long[] sevens = new long[LARGE];
    Arrays.fill(sevens, 7);
    Simulation.ranks(2)
        .failTransfers()
        .explore(
            100,
            world -> {
              try (Window window = world.expose(Buffer.of(sevens))) {
                long[] got = new long[LARGE];
                window.lock(1 - world.rank());
                window.get(Buffer.of(got), 1 - world.rank(), 0);
                try {
                  window.flush(1 - world.rank());
                  assertThat(got).isEqualTo(sevens);
                } catch (ParleyException failure) {
                  assertThat(failure).hasMessageContaining("the simulation failed transfer");
                  failures.incrementAndGet();
                }
              }
            });
    assertThat(failures).hasValueBetween(1, 199);
  }

  private static void assertEachFails(Window window, int rank, Buffer buffer) {
    for (Runnable access :
        List.<Runnable>of(
            () -> window.get(buffer, rank, 0),
            () -> window.put(buffer, rank, 0),
            () -> window.accumulate(buffer, rank, 0, Op.SUM))) {
      access.run();
      assertThatThrownBy(() -> window.flush(rank)).isInstanceOf(ParleyException.class);
    }
  }

  private static Buffer closedLongs(int count) {
    try (Arena arena = Arena.ofShared()) {
      return longsIn(arena, count);
    }
  }

  private static Buffer longsIn(Arena arena, int count) {
    return Buffer.of(arena.allocate(JAVA_LONG, count), JAVA_LONG);
  }
}
