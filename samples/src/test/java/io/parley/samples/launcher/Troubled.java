package io.parley.samples.launcher;

import static io.parley.Communicator.ANY_SOURCE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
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
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The ranks of {@link TroubleTest}. Each prints its pid once it is ready to be signalled. */
final class Troubled {
  /** The tag of no message. */
  private static final int NEVER = 99;

  private static final int LARGE_BYTES = 4 << 20;

  private Troubled() {}

  static void main(String[] args) throws Exception {
    try (Communicator world = Parley.init()) {
      switch (args[0]) {
        case "killed" -> killed(world);
        case "deadlocked" -> deadlocked(world);
        case "paused" -> paused(world);
        case "silent" -> silent(world);
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
  }

  /**
   * Of four ranks, rank 2 is killed as all wait for it; then rank 0, as the rest wait in shrink.
   */
  private static void killed(Communicator world) throws InterruptedException {
    int rank = world.rank();
    Communicator pair = world.split(rank % 2, 0);
    Request fromVictim = world.ireceive(Buffer.empty(), 2, NEVER);
    Request toVictim = world.isend(Buffer.of(new byte[LARGE_BYTES]), 2, 1);
    Request any = world.ireceive(Buffer.empty(), ANY_SOURCE, 2);
    ready(world);
    if (rank == 2) {
      world.receive(Buffer.empty(), 0, 77);
    }

    assertLoses(2, () -> world.allReduce(1, Op.SUM));
    assertLoses(2, world::barrier);
    assertLoses(2, fromVictim::await);
    assertLoses(2, toVictim::await);
    assertLoses(2, () -> world.isend(Buffer.empty(), 2, 0).await(Duration.ZERO));
    assertThat(world.failedRanks()).containsExactly(2);
    if (rank == 0) {
      assertLoses(1, pair::barrier);
    } else {
      assertThat(pair.allReduce(1, Op.SUM)).isEqualTo(2);
    }

    assertLoses(2, any::await);
    assertLoses(2, () -> world.receive(Buffer.empty(), ANY_SOURCE, 3));
    world.acknowledgeFailures();
    assertThat(world.agree(~(1 << rank))).isEqualTo(~0b1011);
    int next = rank == 1 ? 3 : (rank + 1) % 4;
    world.send(Buffer.empty(), next, 3);
    world.send(Buffer.empty(), next, 2);
    assertThat(any.await().source())
        .isEqualTo(world.receive(Buffer.empty(), ANY_SOURCE, 3).source());
    world.agree(0);

    if (rank == 0) {
      world.revoke();
    }
    assertThatThrownBy(
            rank == 1 ? () -> world.probe(3, NEVER) : () -> world.sendSync(Buffer.empty(), 1, 4))
        .isInstanceOf(RevokedException.class);
    Communicator three = world.shrink();
    assertThat(formerRanks(three, rank)).containsExactly(0, 1, 3);
    assertThat(three.allReduce(1, Op.SUM)).isEqualTo(3);
    IO.println("three left");

    if (rank == 0) {
      Thread.sleep(Duration.ofMinutes(5));
    }
    assertThat(formerRanks(three.shrink(), rank)).containsExactly(1, 3);
    IO.println("two left");
  }

  /**
   * Two ranks go through waits that only look like deadlocks, then one that is caught, then not.
   */
  private static void deadlocked(Communicator world) throws Exception {
    int other = 1 - world.rank();
    var slow = Duration.ofMillis(900);
    world.barrier();
    if (world.rank() == 0) {
      Thread.sleep(slow);
    }
    world.barrier();

    Request timed = world.ireceive(Buffer.empty(), other, 0);
    if (world.rank() == 0) {
      assertThatThrownBy(() -> timed.await(slow)).isInstanceOf(DeadlineException.class);
    } else {
      timed.await();
    }
    world.send(Buffer.empty(), other, 0);
    timed.await();

    for (Thread.Builder kind : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
      try (var executor = Executors.newScheduledThreadPool(1, kind.name("rescuer").factory())) {
        if (world.rank() == 0) {
          Future<?> _ =
              executor.schedule(
                  () -> world.send(Buffer.empty(), 1, 1), slow.toMillis(), TimeUnit.MILLISECONDS);
        }
        world.receive(Buffer.empty(), other, 1);
        if (world.rank() == 1) {
          world.send(Buffer.empty(), 0, 1);
        }
      }
    }

    Communicator copy = world.duplicate();
    assertThatThrownBy(
            world.rank() == 0 ? copy::barrier : () -> copy.sendSync(Buffer.empty(), 0, 2))
        .isInstanceOf(DeadlockException.class)
        .hasMessageContainingAll(
            "rank 0 is in barrier at", "synchronous send to rank 0 with tag 2");
    world.barrier();

    world.send(Buffer.of(new int[3]), other, 8);
    world.receive(Buffer.of(new int[3]), other, 7);
  }

  /** Two ranks trade numbered messages of both sizes, until rank 0 has input. */
  private static void paused(Communicator world) throws IOException {
    int other = 1 - world.rank();
    try (Arena arena = world.newArena()) {
      MemorySegment out = arena.allocate(LARGE_BYTES);
      MemorySegment in = arena.allocate(LARGE_BYTES);
      long longestNs = 0;
      ready(world);
      boolean more = true;
      for (int round = 0; more; round++) {
        long startNs = System.nanoTime();
        out.fill((byte) round);
        var sends = new ArrayList<>(List.of(world.isend(Buffer.of(out), other, 0)));
        for (int i = 0; i < 100; i++) {
          sends.add(world.isend(Buffer.of(new int[] {round, i}), other, 1));
        }
        world.receive(Buffer.of(in), other, 0);
        assertThat(in.mismatch(out)).isEqualTo(-1);
        for (int i = 0; i < 100; i++) {
          int[] got = new int[2];
          world.receive(Buffer.of(got), other, 1);
          assertThat(got).containsExactly(round, i);
        }
        Request.awaitAll(sends);
        more = world.allReduce(System.in.available(), Op.MAX) == 0;
        longestNs = Math.max(longestNs, System.nanoTime() - startNs);
      }
      assertThat(world.failedRanks()).isEmpty();
      IO.println(Duration.ofNanos(longestNs));
    }
  }

  /** Rank 1 keeps writing into rank 0's memory, through a window and by messages. */
  private static void silent(Communicator world) throws IOException {
    try (Arena arena = world.newArena()) {
      MemorySegment memory = arena.allocate(2 * LARGE_BYTES).fill((byte) world.rank());
      Buffer inbox = Buffer.of(memory.asSlice(0, LARGE_BYTES));
      Window window = world.expose(Buffer.of(memory.asSlice(LARGE_BYTES)));
      for (int round = 0; world.rank() == 1; round++) {
        window.lockShared(0);
        window.put(inbox, 0, 0);
        window.unlock(0);
        world.send(inbox, 0, 0);
        if (round == 3) {
          ready(world);
        }
      }
      ready(world);
      assertThat(
              assertLoses(
                  1,
                  () -> {
                    while (true) {
                      world.receive(inbox, 1, 0);
                    }
                  }))
          .contains("rank 1 showed no sign of life", "parley.peer-timeout");
      assertLoses(1, window::close);
      assertThat(memory.get(JAVA_BYTE, LARGE_BYTES)).isEqualTo((byte) 1);
      assertThat(world.counters().get("bytes.put")).isPositive();
      memory.fill((byte) 0);
      IO.println("given up");
      System.in.readAllBytes();
      assertThat(memory.mismatch(MemorySegment.ofArray(new byte[2 * LARGE_BYTES]))).isEqualTo(-1);
      IO.println("untouched");
    }
  }

  private static void ready(Communicator world) {
    IO.println(world.rank() + " " + ProcessHandle.current().pid());
  }

  private static int[] formerRanks(Communicator team, int own) {
    int[] all = new int[team.size()];
    team.allGather(Buffer.of(new int[] {own}), Buffer.of(all));
    return all;
  }

  private static String assertLoses(int rank, ThrowingCallable call) {
    PeerFailedException failure = catchThrowableOfType(PeerFailedException.class, call);
    assertThat(failure).hasMessageContaining("rank " + rank);
    assertThat(failure.rank()).isEqualTo(rank);
    return failure.getMessage();
  }
}
