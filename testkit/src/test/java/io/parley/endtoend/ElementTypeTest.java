package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Request;
import io.parley.Status;
import io.parley.TypeMismatchException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.List;

/** Every element type travels, is counted in its own elements, and matches only itself or bytes. */
class ElementTypeTest {
  private static final List<ValueLayout> TYPES =
      List.of(JAVA_BYTE, JAVA_SHORT, JAVA_CHAR, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE);

  @OnEveryPath
  void everyTypeGoesFromAnArrayToNativeMemoryAndBackToRows(Job job) {
    job.run(
        2,
        world -> {
          for (ValueLayout type : TYPES) {
            for (int count : new int[] {6, 2 * E}) {
              int bytes = count * (int) type.byteSize();
              if (world.rank() == 0) {
                Typed array = Typed.of(type, count);
                array.memory.copyFrom(Memory.HEAP.pattern(bytes, 1));
                world.send(array.whole, 1, 0);
                Typed back = Typed.of(type, count);
                assertStatus(world.receive(back.asRow, 1, 0), 1, 0, count);
                assertThat(back.memory.mismatch(array.memory))
                    .as("first wrong byte of %s", type)
                    .isEqualTo(-1);
              } else {
                MemorySegment memory = Memory.NATIVE.allocate(bytes);
                Status status = world.receive(Buffer.of(memory, type), 0, 0);
                assertStatus(status, 0, 0, count);
                assertThat(status.bytes()).isEqualTo(bytes);
                world.send(Buffer.of(memory, type), 0, 0);
              }
            }
          }
        });
  }

  @OnEveryPath
  void aTypeMatchesItselfAndBytesAndNothingElse(Job job) {
    job.run(
        2,
        world -> {
          for (int bytes : new int[] {16, 4 * E}) {
            for (ValueLayout sent : TYPES) {
              for (ValueLayout wanted : TYPES) {
                MemorySegment data = Memory.NATIVE.pattern(bytes, 1);
                if (world.rank() == 0) {
                  world.send(Buffer.of(data, sent), 1, 0);
                  continue;
                }
                MemorySegment into = Memory.NATIVE.allocate(bytes);
                Request receive = world.ireceive(Buffer.of(into, wanted), 0, 0);
                if (sent.equals(wanted) || sent.equals(JAVA_BYTE) || wanted.equals(JAVA_BYTE)) {
                  assertStatus(receive.await(), 0, 0, bytes / wanted.byteSize());
                  assertThat(into.mismatch(data)).isEqualTo(-1);
                } else {
                  assertThatThrownBy(receive::await)
                      .isInstanceOf(TypeMismatchException.class)
                      .hasMessageContainingAll(
                          sent.carrier().getName(), wanted.carrier().getName());
                  assertThat(into.toArray(JAVA_BYTE))
                      .as("the buffer after a mismatch")
                      .isEqualTo(new byte[bytes]);
                }
              }
            }
          }
        });
  }

  @OnEveryPath
  void theEmptyBufferMatchesAnyType(Job job) {
    job.run(
        world -> {
          world.send(Buffer.empty(), 1, 0);
          world.send(Buffer.of(new double[0]), 1, 0);
        },
        world -> {
          assertStatus(world.receive(Buffer.of(new double[1]), 0, 0), 0, 0, 0);
          assertStatus(world.receive(Buffer.empty(), 0, 0), 0, 0, 0);
        });
  }

  /** One array, as each of the overloads for its type sees it. */
  private record Typed(MemorySegment memory, Buffer whole, Buffer asRow) {
    static Typed of(ValueLayout type, int count) {
      return switch (Array.newInstance(type.carrier(), count)) {
        case byte[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new byte[][] {a}));
        case short[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new short[][] {a}));
        case char[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new char[][] {a}));
        case int[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new int[][] {a}));
        case long[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new long[][] {a}));
        case float[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new float[][] {a}));
        case double[] a ->
            new Typed(MemorySegment.ofArray(a), Buffer.of(a), Buffer.ofRows(new double[][] {a}));
        default -> throw new AssertionError(type);
      };
    }
  }
}
