package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Program;
import io.parley.Request;
import io.parley.testkit.Simulation;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What the simulator says about each mistake in a program. */
class MistakeReportTest {
  private static final Simulation PAIR = Simulation.ranks(2);

  @Test
  void aDeadlockIsShownAsItsCycle() {
    Program program = world -> world.receive(ints(1), (world.rank() + 1) % 3, 7);
    String at =
        " at `Program program = world -> world.receive(ints(1), (world.rank() + 1) % 3, 7);`";
    assertThat(reportOf(Simulation.ranks(3), program))
        .contains("deadlock, in the cycle rank 0 -> rank 1 -> rank 2 -> rank 0")
        .containsSubsequence(
            "rank 0 is in receive" + at, "receive from rank 1 with tag 7",
            "rank 1 is in receive" + at, "receive from rank 2 with tag 7",
            "rank 2 is in receive" + at, "receive from rank 0 with tag 7");
  }

  @Test
  void aWrongTagIsANearMiss() {
    Program program =
        world -> {
          if (world.rank() == 0) {
            world.sendSync(ints(1), 1, 7);
          } else {
            world.receive(ints(1), 0, 8);
          }
        };
    assertThat(reportOf(PAIR, program))
        .contains(
            "receive from rank 0 with tag 8",
            "near miss: rank 0 -> rank 1: tag 7, 1 int; sendSync at `world.sendSync(ints(1), 1,"
                + " 7);`");
  }

  @Test
  void aProgramThatWorksOnlyThanksToBuffering() {
    Program program =
        world -> {
          world.send(ints(1), 1 - world.rank(), 7);
          world.receive(ints(1), 1 - world.rank(), 7);
        };
    PAIR.explore(20, program);
    assertThat(reportOf(PAIR.withoutBuffering(), program))
        .contains(
            "deadlock, in the cycle rank 0 -> rank 1 -> rank 0",
            "rank 0 is in send at `world.send(ints(1), 1 - world.rank(), 7);`",
            "send to rank 1 with tag 7",
            "only thanks to buffering",
            "Replay: Simulation.ranks(2).withoutBuffering().seed(0).run(program)");
  }

  @Test
  void aSendBufferChangedInFlight() {
    Program program =
        world -> {
          int[] data = new int[4];
          if (world.rank() == 0) {
            Request send = world.isend(Buffer.of(data), 1, 7);
            data[2] = -1;
            send.await();
          } else {
            world.receive(Buffer.of(data), 0, 7);
          }
        };
    assertThat(reportOf(PAIR, program))
        .contains(
            "a send buffer was changed while in flight, at byte 8: rank 0 -> rank 1: tag 7, 4"
                + " ints;",
            "isend at `Request send = world.isend(Buffer.of(data), 1, 7);`");
  }

  @Test
  void overlappingReceives() {
    Program program =
        world -> {
          if (world.rank() == 1) {
            Buffer all = ints(8);
            world.ireceive(all.slice(0, 5), 0, 7);
            world.ireceive(all.slice(4, 4), 0, 8);
          }
        };
    assertThat(reportOf(PAIR, program))
        .containsSubsequence(
            "overlapping buffers: rank 1's receive from rank 0 with tag 8",
            "ireceive at `world.ireceive(all.slice(4, 4), 0, 8);`",
            "belongs to rank 1's receive from rank 0 with tag 7",
            "ireceive at `world.ireceive(all.slice(0, 5), 0, 7);`");
  }

  @Test
  void interleavedReceivesDoNotOverlap() {
    PAIR.explore(
        10,
        world -> {
          int[] all = new int[4];
          if (world.rank() == 0) {
            world.send(Buffer.of(new int[] {1, 3}), 1, 7);
            world.send(Buffer.of(new int[] {2, 4}), 1, 8);
          } else {
            Request.awaitAll(
                world.ireceive(Buffer.of(all).strided(0, 2, 1, 2), 0, 7),
                world.ireceive(Buffer.of(all).strided(1, 2, 1, 2), 0, 8));
            assertThat(all).containsExactly(1, 2, 3, 4);
          }
        });
  }

  @Test
  void aMessageNeverReceived() {
    Program program =
        world -> {
          if (world.rank() == 0) {
            world.send(ints(2), 1, 7);
          }
        };
    assertThat(reportOf(PAIR, program))
        .contains(
            "a message was never received: rank 0 -> rank 1: tag 7, 2 ints;",
            "send at `world.send(ints(2), 1, 7);`",
            "R0--xR1: tag 7, 2 ints, not received");
  }

  @Test
  void aRequestNeverCompleted() {
    Program program =
        world -> {
          if (world.rank() == 1) {
            world.ireceive(ints(1), 0, 7);
          }
        };
    assertThat(reportOf(PAIR, program))
        .contains(
            "a request was never completed: rank 1's receive from rank 0 with tag 7",
            "ireceive at `world.ireceive(ints(1), 0, 7);`");
  }

  @Test
  void aWaitOnAFinishedRank() {
    Program program =
        world -> {
          if (world.rank() == 1) {
            world.receive(ints(1), 0, 7);
          }
        };
    assertThat(reportOf(PAIR, program))
        .contains(
            "rank 0 has finished",
            "rank 1 is in receive at `world.receive(ints(1), 0, 7);`",
            "receive from rank 0 with tag 7");
  }

  @Test
  void anExceptionIsTheCause() {
    var thrown = new IOException("no input");
    Program program =
        world -> {
          if (world.rank() == 1) {
            throw thrown;
          }
          world.barrier();
        };
    assertThatThrownBy(() -> PAIR.seed(42).run(program))
        .isInstanceOf(AssertionError.class)
        .hasMessageStartingWith("seed 42: rank 1 threw java.io.IOException: no input")
        .hasCause(thrown);
  }

  private static Buffer ints(int count) {
    return Buffer.of(new int[count]);
  }
}
