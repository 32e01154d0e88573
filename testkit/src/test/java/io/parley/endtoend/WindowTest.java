package io.parley.endtoend;

import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.counter;
import static io.parley.endtoend.Talk.signal;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Window;
import io.parley.testkit.Simulation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Windows while nothing fails. */
class WindowTest {
  /** In longs: a size that fits in an order, one that goes eagerly, and one that does not. */
  private static final int[] COUNTS = {3, 400, 20_000};

  @OnEveryStage
  void putsBetweenFencesAreSeenInTheNextEpoch(Stage stage) {
    stage.run(
        4,
        world -> {
          int[] slots = new int[world.rank() == 0 ? 4 : 0];
          try (Window window = world.expose(Buffer.of(slots))) {
            window.fence();
            window.put(Buffer.of(new int[] {world.rank() + 1}), 0, world.rank());
            window.fence();
            if (world.rank() == 0) {
              assertThat(slots).containsExactly(1, 2, 3, 4);
            }
            int[] got = new int[4];
            window.get(Buffer.of(got), 0, 0);
            window.fence();
            assertThat(got).containsExactly(1, 2, 3, 4);
          }
        });
  }

  @OnEveryStage
  void fetchAndAddGivesEachValueOnce(Stage stage) {
    int rounds = stage.rounds(1000);
    stage.run(
        4,
        world -> {
          long[] slot = {0};
          long[] fetched = new long[rounds];
          try (Window window = world.expose(Buffer.of(slot))) {
            window.fence();
            Arrays.setAll(fetched, _ -> window.fetchAndAdd(1, 0, 0));
          }
          long[] all = new long[4 * rounds];
          world.allGather(Buffer.of(fetched), Buffer.of(all));
          Arrays.sort(all);
          assertThat(all).isEqualTo(LongStream.range(0, all.length).toArray());
          assertThat(slot).containsExactly(world.rank() == 0 ? all.length : 0);
        });
  }

  @OnEveryStage
  void oneCompareAndSwapWins(Stage stage) {
    stage.run(
        4,
        world -> {
          try (Window window = world.expose(Buffer.of(new int[2]))) {
            window.fence();
            long before = window.compareAndSwap(0, world.rank() + 1, 0, 1);
            window.fence();
            assertThat(world.allReduce(before == 0 ? 1 : 0, Op.SUM)).isEqualTo(1);
            assertThat(window.fetchAndAdd(0, 0, 1))
                .isEqualTo(before == 0 ? world.rank() + 1 : before);
          }
        });
  }

  @OnEveryStage
  void oneOriginsAccumulatesApplyInOrder(Stage stage) {
    stage.run(
        2,
        world -> {
          long[] memory = new long[COUNTS[2]];
          long[] expected = new long[memory.length];
          try (Window window = world.expose(Buffer.of(memory))) {
            window.fence();
            for (int step = 0; step < 6; step++) {
              int count = COUNTS[2 - step % 3];
              boolean adds = step % 2 == 0;
              long[] threes = LongStream.generate(() -> 3).limit(count).toArray();
              window.accumulate(Buffer.of(threes), 1 - world.rank(), 0, adds ? Op.SUM : Op.PRODUCT);
              for (int i = 0; i < count; i++) {
                expected[i] = adds ? expected[i] + 3 : expected[i] * 3;
              }
            }
            assertThat(window.fetchAndAdd(0, 1 - world.rank(), 0)).isEqualTo(expected[0]);
          }
          assertThat(memory).isEqualTo(expected);
        });
  }

  @OnEveryStage
  void longAccumulatesFromManyRanksLoseNothing(Stage stage) {
    long[] terms = LongStream.range(0, COUNTS[2]).map(i -> i * 0x1_0101_0101L).toArray();
    stage.run(
        3,
        world -> {
          long[] memory = new long[terms.length];
          try (Window window = world.expose(Buffer.of(memory))) {
            window.lockShared(0);
            window.accumulate(Buffer.of(terms), 0, 0, Op.SUM);
          }
          long times = world.rank() == 0 ? 3 : 0;
          assertThat(memory).isEqualTo(Arrays.stream(terms).map(term -> times * term).toArray());
        });
  }

  @OnEveryStage
  void exclusiveLocksLoseNoUpdate(Stage stage) {
    int rounds = stage.rounds(100);
    stage.run(
        4,
        world -> {
          long[] slot = {0};
          try (Window window = world.expose(Buffer.of(slot))) {
            increment(window, rounds);
          }
          assertThat(slot).containsExactly(world.rank() == 0 ? 4L * rounds : 0);
        });
  }

  @OnEveryVariant
  void aLockedWindowIsUpdatedWhileItsTargetMakesNoCalls(Job job) {
    var done = new CountDownLatch(4);
    job.run(
        5,
        world -> {
          long[] slot = {0};
          try (Window window = world.expose(Buffer.of(slot))) {
            if (world.rank() == 0) {
              done.await();
            } else {
              increment(window, 100);
              done.countDown();
            }
          }
          assertThat(slot).containsExactly(world.rank() == 0 ? 400 : 0);
        });
  }

  @OnEveryStage
  void sharedLocksCoexistAndKeepAnExclusiveOneOut(Stage stage) {
    stage.run(
        3,
        world -> {
          try (Window window = world.expose(Buffer.of(new long[1]))) {
            if (world.rank() == 0) {
              world.barrier();
              window.lock(0);
              assertThat(window.fetchAndAdd(0, 0, 0)).isEqualTo(10);
            } else {
              window.lockShared(0);
              world.barrier();
              for (int i = 0; i < 5; i++) {
                window.fetchAndAdd(1, 0, 0);
              }
            }
            window.unlock(0);
          }
        });
  }

  @OnEveryStage
  void badAccessesFailAtTheOriginAndChangeNothing(Stage stage) {
    stage.run(
        2,
        world -> {
          int[] memory = {7, 8};
          int peer = 1 - world.rank();
          Buffer one = Buffer.of(new int[] {1});
          Window window = world.expose(Buffer.of(memory));
          misplaced("not open", () -> window.put(one, peer, 0));
          misplaced("not open", () -> window.fetchAndAdd(1, peer, 0));
          misplaced("without lock", () -> window.unlock(peer));
          window.lockShared(peer);
          misplaced("not open", () -> window.get(one, world.rank(), 0));
          misplaced("already", () -> window.lock(peer));
          misplaced("unlock it first", window::fence);
          window.unlock(peer);
          misplaced("not open", () -> window.accumulate(one, peer, 0, Op.SUM));
          misplaced("not open", () -> window.accumulate(one.slice(0, 0), peer, 0, Op.SUM));
          window.fence();
          for (long offset : new long[] {-1, 2, 1L << 62, Long.MAX_VALUE}) {
            refused("outside", () -> window.put(one, peer, offset));
            refused("outside", () -> window.get(one, peer, offset));
            refused("outside", () -> window.compareAndSwap(7, 0, peer, offset));
          }
          refused("outside", () -> window.put(Buffer.of(new int[2]), peer, 1));
          refused("target", () -> window.put(one, 2, 0));
          refused("holds ints", () -> window.put(Buffer.of(new float[1]), peer, 0));
          refused("too small", () -> window.fetchAndAdd(1L << 40, peer, 0));
          Op own = Op.of("first", int[].class, 1, false, (a, _) -> a);
          refused("built-in", () -> window.accumulate(one, peer, 0, own));
          window.get(one, peer, 0);
          misplaced("fence() first", () -> window.lock(peer));
          window.close();
          window.close();
          misplaced("closed", () -> window.put(one, peer, 0));
          misplaced("closed", window::fence);
          assertThat(memory).containsExactly(7, 8);
        });
  }

  @OnEveryStage
  void readOnlyAndEmptyWindows(Stage stage) {
    long[] values = LongStream.range(0, COUNTS[2]).toArray();
    Buffer readOnly = Buffer.of(MemorySegment.ofArray(values).asReadOnly(), JAVA_LONG);
    stage.run(
        2,
        world -> {
          long[] got = new long[values.length];
          try (Window window = world.expose(world.rank() == 0 ? readOnly : Buffer.empty())) {
            window.fence();
            refused("read-only", () -> window.put(Buffer.of(got), 0, 0));
            refused("read-only", () -> window.fetchAndAdd(1, 0, 0));
            refused("outside", () -> window.get(Buffer.of(got), 1, 0));
            window.put(Buffer.empty(), 1, 0);
            window.get(Buffer.empty(), 1, 0);
            window.get(Buffer.of(got), 0, 0);
          }
          assertThat(got).isEqualTo(values);
        });
  }

  @OnEveryStage
  void aWindowUsesItsCommunicatorsRanksAndOutlivesIt(Stage stage) {
    stage.run(
        3,
        world -> {
          Communicator reversed = requireNonNull(world.split(0, -world.rank()));
          try (Window window = reversed.expose(Buffer.of(new long[] {world.rank()}))) {
            reversed.close();
            window.lock(0);
            assertThat(window.fetchAndAdd(0, 0, 0)).isEqualTo(2);
          }
        });
  }

  @OnEveryVariant
  void moreAccessesThanMayBeUnderWay(Job job) {
    job.run(
        2,
        world -> {
          double[] sum = {0};
          try (Window window = world.expose(Buffer.of(sum))) {
            window.fence();
            for (int i = 0; i < 5000; i++) {
              window.accumulate(Buffer.of(new double[] {0.5}), 1 - world.rank(), 0, Op.SUM);
            }
          }
          assertThat(sum).containsExactly(2500);
        });
  }

  @OnEveryBackEnd
  void everyMemorySizeAndLayout(Job job) {
    job.run(
        2,
        world -> {
          try (Arena plain = Arena.ofShared();
              Arena mappable = world.newArena()) {
            int longs = 2 * COUNTS[2] + 4;
            for (MemorySegment memory :
                List.of(
                    MemorySegment.ofArray(new long[longs]),
                    plain.allocate(JAVA_LONG, longs),
                    mappable.allocate(JAVA_LONG, longs))) {
              exercise(world, memory, 1);
              exercise(world, memory, 2);
            }
          }
        });
  }

  @Test
  void everySizeAndLayoutWhenRegistrationsFail() {
    Simulation.ranks(2)
        .failRegistrations()
        .explore(
            20,
            world -> {
              MemorySegment memory = MemorySegment.ofArray(new long[2 * COUNTS[2] + 4]);
              exercise(world, memory, 1);
              exercise(world, memory, 2);
            });
  }

  @OnEveryBackEnd
  void smallAccessesToMappableMemoryAreOneSided(Job job) {
    long direct = job.has("remote-memory", "none") || job.has("remote-memory", "cma") ? 0 : 8;
    job.run(
        2,
        world -> {
          try (Arena arena = world.newArena();
              Window window = world.expose(Buffer.of(arena.allocate(JAVA_LONG), JAVA_LONG))) {
            if (world.rank() == 1) {
              awaitSignal(world, 0);
              return;
            }
            long[] got = {0};
            window.lock(1);
            window.put(Buffer.of(new long[] {5}), 1, 0);
            window.flush(1);
            window.get(Buffer.of(got), 1, 0);
            window.unlock(1);
            signal(world, 1);
            assertThat(got).containsExactly(5);
            assertThat(counter(world, "bytes.put")).isEqualTo(direct);
            assertThat(counter(world, "bytes.get")).isEqualTo(direct);
          }
        });
  }

  /** Puts to, adds to and gets from the peer, whose window is every {@code stride}-th long. */
  private static void exercise(Communicator world, MemorySegment memory, int stride) {
    int peer = 1 - world.rank();
    Buffer whole = Buffer.of(memory, JAVA_LONG);
    Buffer exposed = stride == 1 ? whole : whole.strided(0, COUNTS[2] + 2, 1, stride);
    try (Window window = world.expose(exposed)) {
      for (int count : COUNTS) {
        memory.fill((byte) 0);
        long[] odd = LongStream.range(0, 2L * count).map(i -> i % 2 * (i + peer)).toArray();
        long[] counting = LongStream.range(0, count).toArray();
        long[] got = new long[odd.length];
        window.fence();
        window.put(Buffer.of(odd).strided(1, count, 1, 2), peer, 1);
        window.fence();
        window.accumulate(Buffer.of(counting), peer, 1, Op.SUM);
        window.fence();
        window.get(Buffer.of(got).strided(1, count, 1, 2), peer, 1);
        window.fence();
        long[] expectedHere = new long[Math.toIntExact(whole.count())];
        for (int i = 0; i < count; i++) {
          expectedHere[(1 + i) * stride] = 3L * i + 1 + world.rank();
          odd[2 * i + 1] += i;
        }
        assertThat(memory.toArray(JAVA_LONG)).isEqualTo(expectedHere);
        assertThat(got).isEqualTo(odd);
      }
    }
  }

  private static void increment(Window window, int rounds) {
    long[] value = {0};
    for (int i = 0; i < rounds; i++) {
      window.lock(0);
      window.get(Buffer.of(value), 0, 0);
      window.flush(0);
      value[0]++;
      window.put(Buffer.of(value), 0, 0);
      window.unlock(0);
    }
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }

  private static void misplaced(String words, Runnable call) {
    assertThatIllegalStateException().isThrownBy(call::run).withMessageContaining(words);
  }
}
