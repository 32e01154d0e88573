package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.awaitSignal;
import static io.parley.endtoend.Talk.signal;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each collective from every root, with small and large data. */
class CollectiveTest {
  private static final int[] COUNTS = {0, 1, 7, 2 * E + 1};

  static Stream<Arguments> everyVariantAndSize() {
    // Every pair of ranks on a network costs a handshake, and no algorithm depends on the link.
    return Stream.concat(
        Stream.of(1, 2, 3, 5, 8)
            .flatMap(ranks -> Pairwise.host(ranks).map(job -> Arguments.of(job, ranks))),
        Job.networkVariants().map(job -> Arguments.of(job, 3)));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("everyVariantAndSize")
  void nobodyLeavesABarrierBeforeTheLastRankEnters(Job job, int ranks) {
    var entered = new AtomicInteger();
    job.run(
        ranks,
        world -> {
          for (int last = 0; last < ranks; last++) {
            if (world.rank() == last) {
              for (int other = 1; other < ranks; other++) {
                awaitSignal(world, ANY_SOURCE);
              }
              // No message can say that nobody has left, so give the others time to leave too soon.
              Thread.sleep(5);
            } else {
              signal(world, last);
            }
            entered.incrementAndGet();
            world.barrier();
            assertThat(entered.get()).isGreaterThanOrEqualTo((last + 1) * ranks);
          }
        });
  }

  /** In one job, because starting eight ranks costs more than all of this. */
  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("everyVariantAndSize")
  void broadcastGatherAndAllReduceGiveTheRightData(Job job, int ranks) {
    job.run(
        ranks,
        world -> {
          for (int count : COUNTS) {
            for (int root = 0; root < ranks; root++) {
              checkBroadcast(world, count, root);
              checkGather(world, count, root);
            }
            checkAllReduce(world, count);
          }
          checkEveryOperator(world);
          checkIdenticalBits(world);
        });
  }

  @OnEveryVariant
  void aPendingWildcardReceiveNeverTakesACollectivesTraffic(Job job) {
    job.run(
        3,
        world -> {
          Request wildcard = world.ireceive(Buffer.of(new long[1]), ANY_SOURCE, ANY_TAG);
          assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(3);
          checkBroadcast(world, 8, 1);
          world.barrier();
          assertThat(wildcard.cancel()).isTrue();
        });
  }

  private static void checkBroadcast(Communicator world, int bytes, int root) {
    Memory memory = root % 2 == 0 ? Memory.HEAP : Memory.NATIVE;
    if (world.rank() == root) {
      world.broadcast(Buffer.of(memory.pattern(bytes, root).asReadOnly()), root);
    } else {
      Inbox inbox = memory.inbox(bytes);
      world.broadcast(inbox.buffer(), root);
      inbox.assertHolds(bytes, root);
    }
  }

  private static void checkGather(Communicator world, int count, int root) {
    Buffer mine =
        Buffer.of(IntStream.range(0, count).map(i -> world.rank() * count + i + 1).toArray());
    if (world.rank() != root) {
      world.gather(mine, Buffer.empty(), root);
      return;
    }
    int total = count * world.size();
    var all = new int[2 * total];
    world.gather(mine, Buffer.of(all).strided(0, total, 1, 2), root);
    assertThat(all)
        .as("gather of %d at root %d", count, root)
        .isEqualTo(IntStream.range(0, 2 * total).map(at -> at % 2 == 0 ? at / 2 + 1 : 0).toArray());
  }

  private static void checkAllReduce(Communicator world, int count) {
    int n = world.size();
    int[] mine = IntStream.range(0, count).map(i -> i + world.rank()).toArray();
    int[] sums = IntStream.range(0, count).map(i -> n * i + n * (n - 1) / 2).toArray();

    int[] data = mine.clone();
    var spaced = new int[2 * count];
    world.allReduce(Buffer.of(data), Buffer.of(spaced).strided(0, count, 1, 2), Op.SUM);
    assertThat(spaced)
        .isEqualTo(
            IntStream.range(0, 2 * count).map(at -> at % 2 == 0 ? sums[at / 2] : 0).toArray());
    assertThat(data).as("the input").isEqualTo(mine);

    world.allReduce(Buffer.of(data), Buffer.of(data), Op.SUM);
    assertThat(data).as("the same memory twice").isEqualTo(sums);

    MemorySegment inPlace = Arena.ofAuto().allocateFrom(JAVA_INT, mine);
    world.allReduce(Buffer.of(inPlace, JAVA_INT), Op.SUM);
    assertThat(inPlace.toArray(JAVA_INT)).as("in place").isEqualTo(sums);
  }

  private static void checkEveryOperator(Communicator world) {
    checkOperator(world, Op.AND, (a, b) -> a & b, false);
    checkOperator(world, Op.OR, (a, b) -> a | b, false);
    checkOperator(world, Op.XOR, (a, b) -> a ^ b, false);
    checkOperator(world, Op.SUM, Long::sum, true);
    checkOperator(world, Op.PRODUCT, (a, b) -> a * b, true);
    checkOperator(world, Op.MIN, Math::min, true);
    checkOperator(world, Op.MAX, Math::max, true);
  }

  private static void checkOperator(
      Communicator world, Op op, LongBinaryOperator reference, boolean arithmetic) {
    int mine = world.rank() + 1;
    long expected = LongStream.rangeClosed(1, world.size()).reduce(reference).orElseThrow();
    byte[] bytes = {(byte) mine};
    short[] shorts = {(short) mine};
    char[] chars = {(char) mine};
    world.allReduce(Buffer.of(bytes), op);
    world.allReduce(Buffer.of(shorts), op);
    world.allReduce(Buffer.of(chars), op);
    assertThat(bytes).as("%s", op).containsExactly((byte) expected);
    assertThat(shorts).as("%s", op).containsExactly((short) expected);
    assertThat(chars).as("%s", op).containsExactly((char) expected);
    assertThat(world.allReduce((long) mine, op)).as("%s", op).isEqualTo(expected);
    if (arithmetic) {
      float[] floats = {mine};
      world.allReduce(Buffer.of(floats), op);
      assertThat(floats).as("%s", op).containsExactly((float) expected);
      assertThat(world.allReduce((double) mine, op)).as("%s", op).isEqualTo((double) expected);
    }
  }

  /** Sums of such different magnitudes depend on the order of addition. */
  private static void checkIdenticalBits(Communicator world) {
    double[] sums =
        new SplittableRandom(world.rank()).doubles(64, -30, 30).map(Math::exp).toArray();
    world.allReduce(Buffer.of(sums), Op.SUM);
    double[] atRankZero = sums.clone();
    world.broadcast(Buffer.of(atRankZero), 0);
    assertThat(sums).isEqualTo(atRankZero);
  }
}
