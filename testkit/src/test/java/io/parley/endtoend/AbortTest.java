package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.Window;
import io.parley.testkit.Simulation;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class AbortTest {
  private static final String CAUSE = "rank 3 has called abort with status 7";

  @Test
  void everyKindOfWaitFailsOnEveryCommunicator() {
    Simulation.ranks(6).explore(200, AbortTest::abortAmongWaits);
  }

  @Test
  void runThrowsEvenIfEveryRankCatchesIt() {
    assertThatThrownBy(() -> Parley.run(6, AbortTest::abortAmongWaits))
        .isExactlyInstanceOf(ParleyException.class)
        .hasMessage("the job failed: " + CAUSE);
  }

  private static void abortAmongWaits(Communicator world) {
    ThrowingCallable program =
        () -> {
          Communicator other = world.duplicate();
          Window window = world.expose(Buffer.of(new long[1]));
          switch (world.rank()) {
            case 0 -> other.receive(Buffer.empty(), Communicator.ANY_SOURCE, 0);
            case 1 -> world.barrier();
            case 2 -> world.agree(1);
            case 3 -> {
              world.subset(3).abort(7);
              world.send(Buffer.empty(), 0, 1);
            }
            case 4 -> window.fence();
            default -> world.sendSync(Buffer.of(new int[9999]), 3, 0);
          }
        };
    assertThatThrownBy(program).isInstanceOf(ParleyException.class).hasMessageContaining(CAUSE);
    assertThatThrownBy(world::barrier).hasMessageContaining(CAUSE);
    assertThatThrownBy(world::shrink).hasMessageContaining(CAUSE);
    world.close();
  }

  @Test
  void aWaitForALockFailsToo() {
    Simulation.ranks(2).explore(200, AbortTest::abortUnderALock);
    assertThatThrownBy(() -> Parley.run(2, AbortTest::abortUnderALock))
        .hasMessageStartingWith("the job failed");
  }

  /** The news of the abort and of its rank's closing may come in one poll. */
  private static void abortUnderALock(Communicator world) {
    Window window = world.expose(Buffer.of(new long[1]));
    if (world.rank() == 0) {
      window.lock(0);
    }
    ThrowingCallable program =
        () -> {
          world.barrier();
          if (world.rank() == 0) {
            world.abort(1);
            window.fetchAndAdd(1, 0, 0);
          } else {
            window.lock(0);
          }
        };
    assertThatThrownBy(program).hasMessageContaining("abort with status 1");
    world.close();
  }
}
