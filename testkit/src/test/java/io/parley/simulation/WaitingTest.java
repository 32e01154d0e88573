package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Message;
import io.parley.Program;
import io.parley.Request;
import io.parley.Status;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** Each way in which a simulated rank may wait. */
class WaitingTest {
  @Test
  void timeoutsCostNoRealTime() {
    Simulation.ranks(2)
        .explore(
            10,
            world -> {
              Request receive = world.ireceive(Buffer.empty(), 1 - world.rank(), 7);
              assertThatThrownBy(() -> receive.await(Duration.ofDays(30)))
                  .isInstanceOf(DeadlineException.class);
              var future = receive.toCompletionStage().toCompletableFuture();
              assertThatThrownBy(() -> future.get(30, TimeUnit.DAYS))
                  .isInstanceOf(TimeoutException.class);
              world.barrier();
              world.send(Buffer.empty(), 1 - world.rank(), 7);
              assertThat(receive.await().tag()).isEqualTo(7);
            });
  }

  @ParleyTest(ranks = 2, seeds = 20)
  void pollingLetsOthersRun(Communicator world) {
    int peer = 1 - world.rank();
    int[] got = new int[1];
    Request receive = world.ireceive(Buffer.of(got), peer, 7);
    Request send = world.isendSync(Buffer.of(new int[] {10 + world.rank()}), peer, 7);
    while (!receive.isDone() || !send.isDone()) {
      Thread.onSpinWait();
    }
    assertThat(got).containsExactly(10 + peer);
  }

  @Test
  void pollingForeverIsADeadlock() {
    Program program =
        world -> {
          Request receive = world.ireceive(Buffer.empty(), 0, 7);
          while (!receive.isDone()) {
            Thread.onSpinWait();
          }
        };
    assertThat(reportOf(Simulation.ranks(1), program))
        .contains(
            "deadlock",
            "rank 0 is in isDone at `while (!receive.isDone()) {`",
            "receive from rank 0 with tag 7");
  }

  @ParleyTest(ranks = 2, seeds = 20)
  void aFutureCanBeJoined(Communicator world) {
    if (world.rank() == 0) {
      world.send(Buffer.of(new int[] {1, 2, 3}), 1, 7);
      return;
    }
    Message message = world.nextMessage(0, 7).toCompletableFuture().join();
    int[] got = new int[(int) message.status().count()];
    Status status =
        message.ireceive(Buffer.of(got)).toCompletionStage().toCompletableFuture().join();
    assertThat(status.source()).isZero();
    assertThat(got).containsExactly(1, 2, 3);
  }
}
