package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The two sides of a message may lay it out differently. */
class LayoutTest {
  /** Eager; above E; and several frames, in blocks large enough to register. */
  private static final int[] COUNTS = {12, 3 * E / 2, 12 * E};

  @OnEveryPath
  void blocksOfThreeArriveAsBlocksOfTwo(Job job) {
    job.run(
        world -> {
          for (int count : COUNTS) {
            world.send(
                Buffer.of(Shape.SMALL_BLOCKS.filled(count, -2)).strided(0, count / 3, 3, 5), 1, 0);
          }
        },
        world -> {
          for (int count : COUNTS) {
            var into = new int[2 * count];
            Arrays.fill(into, -1);
            assertStatus(
                world.receive(Buffer.of(into).strided(0, count / 2, 2, 4), 0, 0), 0, 0, count);
            assertThat(into)
                .startsWith(0, 1, -1, -1, 2, 3, -1, -1)
                .isEqualTo(
                    IntStream.range(0, 2 * count)
                        .map(at -> at % 4 < 2 ? at / 4 * 2 + at % 4 : -1)
                        .toArray());
          }
        });
  }

  @OnEveryPath
  void everyShapeArrivesInEveryShapeOnTheHeap(Job job) {
    exchangeEveryPairOfShapes(job, ints -> MemorySegment.ofArray(ints));
  }

  @OnEveryPath
  void everyShapeArrivesInEveryShapeInNativeMemory(Job job) {
    exchangeEveryPairOfShapes(job, LayoutTest::nativeCopy);
  }

  @OnEveryVariant
  void everyShapeArrivesInEveryShapeByCrossMemoryAttach(Job job) {
    exchangeEveryPairOfShapes(
        job.with("remote-memory", "cma").with("rendezvous", "get"), LayoutTest::nativeCopy);
  }

  @OnEveryPath
  void rowsOfAnyLengthFormOneMessage(Job job) {
    job.run(
        world -> world.send(Buffer.ofRows(new int[][] {{1, 2, 3}, {}, {4}, {5, 6}}), 1, 0),
        world -> {
          var rows = new int[3][3];
          assertStatus(world.receive(Buffer.ofRows(rows).strided(1, 3, 2, 3), 0, 0), 0, 0, 6);
          assertThat(rows).isDeepEqualTo(new int[][] {{0, 1, 2}, {0, 3, 4}, {0, 5, 6}});
        });
  }

  @OnEveryPath
  void aByteBufferIsUsedFromPositionToLimitAndNotMoved(Job job) {
    List<IntFunction<ByteBuffer>> kinds = List.of(ByteBuffer::allocate, ByteBuffer::allocateDirect);
    job.run(
        2,
        world -> {
          for (IntFunction<ByteBuffer> kind : kinds) {
            for (int bytes : new int[] {5, 4 * E}) {
              ByteBuffer expected = kind.apply(bytes + 8);
              expected.put(3, Memory.HEAP.pattern(bytes, 1).toArray(JAVA_BYTE));
              if (world.rank() == 0) {
                world.send(
                    Buffer.of(expected.position(3).limit(3 + bytes).asReadOnlyBuffer()), 1, 0);
              } else {
                ByteBuffer into = kind.apply(bytes + 8).position(3).limit(3 + bytes);
                assertStatus(world.receive(Buffer.of(into), 0, 0), 0, 0, bytes);
                assertThat(into.position()).isEqualTo(3);
                assertThat(into.clear()).isEqualTo(expected);
              }
            }
          }
        });
  }

  @OnEveryPath
  void oneMessageMaySpanHeapAndNativeMemory(Job job) {
    int half = 16 * E;
    job.run(
        world ->
            world.send(
                Buffer.concat(Memory.NATIVE.message(half, 1), Memory.HEAP.message(half, 2)), 1, 0),
        world -> {
          Inbox first = Memory.HEAP.inbox(half);
          Inbox second = Memory.NATIVE.inbox(half + 1);
          assertStatus(
              world.receive(Buffer.concat(first.buffer(), second.buffer()), 0, 0), 0, 0, 2L * half);
          first.assertHolds(half, 1);
          second.assertHolds(half, 2);
        });
  }

  private static void exchangeEveryPairOfShapes(Job job, Function<int[], MemorySegment> place) {
    job.run(
        world -> {
          for (int count : COUNTS) {
            for (Shape shape : Shape.values()) {
              Buffer data =
                  shape.select(Buffer.of(place.apply(shape.filled(count, -2)), JAVA_INT), count);
              for (int receiverShape = 0; receiverShape < Shape.values().length; receiverShape++) {
                world.send(data, 1, 0);
              }
            }
          }
        },
        world -> {
          for (int count : COUNTS) {
            MemorySegment into = place.apply(new int[Shape.SPREAD * count]);
            var expected = new EnumMap<Shape, int[]>(Shape.class);
            for (Shape shape : Shape.values()) {
              expected.put(shape, shape.filled(count, -1));
            }
            for (Shape sent : Shape.values()) {
              for (Shape shape : Shape.values()) {
                into.fill((byte) -1);
                assertStatus(
                    world.receive(shape.select(Buffer.of(into, JAVA_INT), count), 0, 0),
                    0,
                    0,
                    count);
                assertThat(into.mismatch(MemorySegment.ofArray(expected.get(shape))))
                    .as("first wrong byte of %d ints from %s into %s", count, sent, shape)
                    .isEqualTo(-1);
              }
            }
          }
        });
  }

  private static MemorySegment nativeCopy(int[] ints) {
    return Memory.NATIVE
        .allocate(ints.length * JAVA_INT.byteSize())
        .copyFrom(MemorySegment.ofArray(ints));
  }
}
