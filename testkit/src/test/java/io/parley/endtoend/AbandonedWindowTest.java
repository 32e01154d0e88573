package io.parley.endtoend;

import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.signal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Program;
import io.parley.Window;
import io.parley.testkit.Simulation;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An exception is never held back by the closing that it causes. */
@Timeout(25) // Shorter than parley.close-timeout and parley.hang-report.
@Tag("long")
class AbandonedWindowTest {
  private static final int LARGE = 100_000;
  private static final String BUG = "the program's own bug";

  private static final List<Program> FAILING =
      List.of(
          world -> {
            try (Window window = world.expose(Buffer.of(new long[1]))) {
              failAtRankOne(world);
              pollForEver(window);
            }
          },
          world -> {
            try (Window _ = world.expose(Buffer.empty());
                Window _ = world.expose(Buffer.empty())) {
              failAtRankOne(world);
            }
          },
          world -> {
            try (world;
                Window window = world.expose(Buffer.of(new long[LARGE]))) {
              var _ = world.isend(Buffer.of(new long[LARGE]), 0, 1);
              window.fence();
              window.put(Buffer.of(new long[LARGE]), (world.rank() + 1) % world.size(), 0);
              failAtRankOne(world);
              window.fence();
            }
          });

  @Test
  void parleyRunThrowsTheCauseAndNotItsEffects() {
    for (Program program : FAILING) {
      assertThatThrownBy(() -> Parley.run(3, program))
          .hasMessage(BUG)
          .hasStackTraceContaining("io.parley.Parley.run(");
    }
  }

  @Test
  void theSimulatorReportsTheCauseAndNotItsEffects() {
    for (Program program : FAILING) {
      for (int seed = 0; seed < 20; seed++) {
        Simulation simulation = Simulation.ranks(3).seed(seed);
        assertThatThrownBy(() -> simulation.run(program))
            .hasMessageContaining("rank 1 threw")
            .hasRootCauseMessage(BUG);
      }
    }
  }

  @OnEveryVariant
  void peersOfARankThatCatchesItsExceptionFailAndAllGoOn(Job job) {
    job.run(3, AbandonedWindowTest::abandonWithALock);
  }

  @Test
  void peersOfARankThatCatchesItsExceptionFailInEveryOrder() {
    Simulation.ranks(3).explore(100, AbandonedWindowTest::abandonWithALock);
  }

  @Test
  void ranksThatAllThrowAfterAFenceEachGetTheirOwnExceptionAndData() {
    Simulation.ranks(4)
        .explore(
            100,
            world -> {
              long[] memory = new long[1];
              assertThatThrownBy(
                      () -> {
                        try (Window window = world.expose(Buffer.of(memory))) {
                          window.fence();
                          window.put(Buffer.of(new long[] {7}), (world.rank() + 1) % 4, 0);
                          window.fence();
                          throw new IllegalStateException(BUG);
                        }
                      })
                  .hasMessage(BUG)
                  .hasNoSuppressedExceptions();
              assertThat(memory).containsExactly(7);
            });
  }

  @Test
  void closingInGoodOrderWaitsForASlowPeer() {
    Parley.run(
        2,
        world -> {
          long[] memory = new long[1];
          try (world) {
            try (Window window = world.expose(Buffer.of(memory))) {
              if (world.rank() == 1) {
                Thread.sleep(700);
                window.lock(0);
                window.put(Buffer.of(new long[] {7}), 0, 0);
              }
            }
            if (world.rank() == 0) {
              assertThat(memory).containsExactly(7);
              var _ = world.isendSync(Buffer.of(memory), 1, 0);
            } else {
              Thread.sleep(1200);
              world.receive(Buffer.of(memory), 0, 0);
              assertThat(memory).containsExactly(7);
            }
          }
        });
  }

  /** Rank 1 fails with half an update done, rank 0 wants its lock, and rank 2 only closes. */
  private static void abandonWithALock(Communicator world) {
    Window window = world.expose(Buffer.of(new long[LARGE]));
    if (world.rank() == 1) {
      assertThatThrownBy(
              () -> {
                try (window) {
                  window.lock(0);
                  signal(world, 0);
                  window.put(Buffer.of(new long[LARGE / 2]), 0, 0);
                  failAtRankOne(world);
                }
              })
          .hasMessage(BUG)
          .hasNoSuppressedExceptions();
    } else {
      if (world.rank() == 0) {
        awaitSignal(world, 1);
        assertThatThrownBy(() -> window.lock(0)).isInstanceOf(PeerFailedException.class);
      }
      var failure = catchThrowableOfType(PeerFailedException.class, window::close);
      assertThat(failure).hasMessageContaining("rank 1 has abandoned the window");
      assertThat(failure.rank()).isEqualTo(1);
    }
    world.barrier();
  }

  private static void failAtRankOne(Communicator world) {
    if (world.rank() == 1) {
      throw new IllegalStateException(BUG);
    }
  }

  private static void pollForEver(Window window) {
    window.lockShared(0);
    while (window.fetchAndAdd(0, 0, 0) == 0) {
      Thread.onSpinWait();
    }
  }
}
