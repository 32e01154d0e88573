package io.parley.endtoend;

import static io.parley.Communicator.NO_PEER;
import static io.parley.endtoend.Job.E;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.parley.Buffer;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Window;
import java.lang.foreign.MemorySegment;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Buffers that share memory either work in place or are refused. */
class OverlapTest {
  @ParameterizedTest(name = "{0}")
  @MethodSource("io.parley.endtoend.Job#hostVariants")
  void sendReceiveWorksInPlaceWhenTheMessageArrivesFirst(Job job) {
    job.run(
        2,
        world -> {
          int peer = 1 - world.rank();
          for (int bytes : new int[] {8, 4 * E, (1 << 20) + 8}) {
            for (Memory memory : List.of(Memory.HEAP, Memory.NATIVE)) {
              MemorySegment both = memory.pattern(bytes, world.rank());
              if (world.rank() == 1) {
                world.probe(peer, 0);
              }
              world.sendReceive(Buffer.of(both), peer, 0, Buffer.of(both), peer, 0);
              assertThat(both.mismatch(memory.pattern(bytes, peer))).isEqualTo(-1);
            }
          }
        });
  }

  @Test
  void thePeerOfAnExchangeInPlaceMaySendLessAndOnlyThenReceive() {
    int count = 400_000;
    Parley.run(
        2,
        world -> {
          if (world.rank() == 0) {
            int[] matrix = IntStream.range(0, 2 * count).toArray();
            Buffer column = Buffer.of(matrix).strided(0, count, 1, 2);
            assertThat(world.sendReceive(column, 1, 0, column, 1, 0).count()).isEqualTo(count - 1);
            assertThat(
                    Arrays.mismatch(
                        matrix,
                        IntStream.range(0, 2 * count)
                            .map(i -> i % 2 == 0 && i < 2 * count - 2 ? 0 : i)
                            .toArray()))
                .isEqualTo(-1);
          } else {
            var got = new int[count];
            world.sendSync(Buffer.of(got).slice(0, count - 1), 0, 0);
            world.receive(Buffer.of(got), 0, 0);
            assertThat(Arrays.mismatch(got, IntStream.range(0, count).map(i -> 2 * i).toArray()))
                .isEqualTo(-1);
          }
        });
  }

  @Test
  void sendReceiveTakesInterleavedBuffersAndRefusesOverlappingOnes() {
    Parley.run(
        1,
        world -> {
          int[] values = {0, 1, 2, 3, 4, 5};
          Buffer all = Buffer.of(values);
          Buffer even = all.strided(0, 3, 1, 2);
          Buffer readOnly = Buffer.of(IntBuffer.wrap(values, 1, 3).asReadOnlyBuffer());
          Buffer reordered = all.indexed(new long[] {4, 2, 0}, new long[] {1, 1, 1});
          for (Buffer data : List.of(all.slice(3, 3), readOnly, reordered)) {
            assertRefused(() -> world.sendReceive(data, 0, 0, even, 0, 0));
          }
          assertRefused(() -> world.sendReceive(readOnly, 0, 0, all.slice(0, 3), 0, 0));
          assertRefused(() -> world.sendReceive(all.slice(0, 3), 0, 0, all, 0, 0));
          assertThat(world.tryProbe(0, 0)).isEmpty();

          world.sendReceive(all.slice(0, 3), NO_PEER, 0, all, NO_PEER, 0);
          world.sendReceive(all.strided(1, 3, 1, 2), 0, 0, even, 0, 0);
          assertThat(values).containsExactly(1, 1, 3, 3, 5, 5);
        });
  }

  @Test
  void aViewWithAnElementTwiceIsSentButNeverReceivedInto() {
    int[] row = {1, 2};
    Buffer twice = Buffer.ofRows(new int[][] {row, row});
    Parley.run(
        1,
        world -> {
          var four = new int[4];
          Buffer data = Buffer.of(four);
          world.sendReceive(twice, 0, 0, data, 0, 0);
          assertThat(four).containsExactly(1, 2, 1, 2);

          assertRefused(() -> world.sendReceive(data, 0, 0, twice, 0, 0));
          assertRefused(() -> world.receive(twice, 0, 0));
          assertRefused(() -> world.persistentReceive(twice, 0, 0));
          assertRefused(() -> world.allReduce(data, twice, Op.SUM));
          assertRefused(() -> world.allGather(data, twice));
          assertRefused(() -> world.expose(twice));
          try (Window window = world.expose(data)) {
            window.fence();
            assertRefused(() -> window.get(twice, 0, 0));
          }
        });
  }

  @Test
  void collectivesRefuseEveryOverlapButInPlace() {
    Parley.run(
        2,
        world -> {
          int me = world.rank();
          Buffer all = Buffer.of(new int[8]);
          Buffer even = all.strided(0, 4, 1, 2);
          Buffer low = all.slice(0, 2);
          Buffer high = all.slice(2, 2);
          Buffer other = Buffer.of(new int[2]);
          assertRefused(() -> world.allReduce(all.slice(0, 4), even, Op.SUM));
          assertRefused(() -> world.scan(even, all.slice(4, 4), Op.SUM));
          assertRefused(() -> world.allToAll(even, all.slice(0, 4)));
          assertRefused(() -> world.allGather(low, even));
          assertRefused(() -> world.scatter(even, high, me));
          assertRefused(() -> world.reduceScatter(even, high, Op.SUM));
          assertRefused(
              () -> world.reduceScatter(all.strided(0, 2, 2, 1), all.slice(me, 2), Op.SUM));
          assertRefused(() -> world.allGather(other, List.of(low, all.slice(1, 2))));
          assertRefused(() -> world.gather(other, List.of(low, low), me));
          assertRefused(() -> world.allToAll(List.of(other, other), List.of(low, low)));
          assertRefused(() -> world.allToAll(List.of(low, high), List.of(high, low)));
          assertRefused(() -> world.allToAll(List.of(high, other), List.of(low, high)));
        });
  }

  @Test
  void collectivesTakeColumnsOfOneMatrixAndRepeatedData() {
    Parley.run(
        2,
        world -> {
          int me = world.rank();
          int[] matrix = {me + 1, 0, 0, me + 10, 0, 0};
          List<Buffer> columns =
              IntStream.range(0, 3).mapToObj(i -> Buffer.of(matrix).strided(i, 2, 1, 3)).toList();
          Buffer first = columns.getFirst();

          world.allReduce(first, columns.get(1), Op.SUM);
          assertThat(matrix).containsExactly(me + 1, 3, 0, me + 10, 21, 0);
          world.allToAll(List.of(first, first), columns.subList(1, 3));
          assertThat(matrix).containsExactly(me + 1, 1, 2, me + 10, 10, 11);
          world.allGather(columns.get(me), columns.subList(0, 2));
          assertThat(matrix).containsExactly(1, 1, 2, 10, 10, 11);
        });
  }

  @Test
  void aBufferThatIsBuiltPieceByPieceIsSentAndReceivedInto() {
    int count = 200_000;
    long[] data = LongStream.range(0, 2L * count).toArray();
    Parley.run(
        1,
        world -> {
          Buffer even = Buffer.empty();
          for (int i = 0; i < count; i++) {
            even = Buffer.concat(even, Buffer.of(data).slice(2L * i, 1));
          }
          world.sendReceive(Buffer.of(data).strided(1, count, 1, 2), 0, 0, even, 0, 0);
          var got = new long[count];
          world.sendReceive(even, 0, 0, Buffer.of(got), 0, 0);
          assertThat(Arrays.mismatch(got, LongStream.range(0, count).map(i -> 2 * i + 1).toArray()))
              .isEqualTo(-1);
        });
  }

  private static void assertRefused(ThrowingCallable call) {
    assertThatIllegalArgumentException()
        .isThrownBy(call)
        .withMessageMatching(".*(overlap|own block).*");
  }
}
