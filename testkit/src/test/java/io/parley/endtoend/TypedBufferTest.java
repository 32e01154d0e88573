package io.parley.endtoend;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.ByteOrder.nativeOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.parley.Buffer;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Window;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.util.List;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Arithmetic takes only buffers that say what numbers they hold. */
class TypedBufferTest {
  private static final ByteOrder FOREIGN =
      nativeOrder().equals(BIG_ENDIAN) ? LITTLE_ENDIAN : BIG_ENDIAN;

  private static final List<Function<ByteBuffer, Buffer>> VIEWS =
      List.of(
          bytes -> Buffer.of(bytes.asShortBuffer()),
          bytes -> Buffer.of(bytes.asCharBuffer()),
          bytes -> Buffer.of(bytes.asIntBuffer()),
          bytes -> Buffer.of(bytes.asLongBuffer()),
          bytes -> Buffer.of(bytes.asFloatBuffer()),
          bytes -> Buffer.of(bytes.asDoubleBuffer()));

  @Test
  void arithmeticOnUntypedBytesIsRefusedWithItsFix() {
    Op onDoubles = Op.of("first", double[].class, 1, false, (a, _) -> a);
    Buffer plain = Buffer.of(ByteBuffer.allocateDirect(16));
    List<Buffer> untyped =
        List.of(
            plain.slice(0, 8),
            plain.strided(0, 8, 1, 2),
            plain.indexed(new long[] {8}, new long[] {8}),
            Buffer.concat(Buffer.of(new byte[4]), plain.slice(0, 4)),
            Buffer.of(MemorySegment.ofArray(new double[1])));
    Parley.run(
        1,
        world -> {
          Buffer into = Buffer.of(new byte[8]);
          try (Window window = world.expose(Buffer.of(ByteBuffer.allocate(8)))) {
            window.fence();
            for (Op op :
                List.of(
                    Op.SUM,
                    Op.PRODUCT,
                    Op.MIN,
                    Op.MAX,
                    Op.MIN_LOCATION,
                    Op.MAX_LOCATION,
                    onDoubles)) {
              for (Buffer data : untyped) {
                List<ThrowingCallable> calls =
                    List.of(
                        () -> world.allReduce(data, op),
                        () -> world.reduce(data, into, op, 0),
                        () -> world.scan(data, into, op),
                        () -> world.exclusiveScan(data, into, op),
                        () -> world.reduceScatter(data, into, op),
                        () -> world.reduceScatter(List.of(data), into, op),
                        () -> window.accumulate(data, 0, 0, op));
                calls.forEach(call -> assertRefused(call, "asDoubleBuffer()"));
              }
            }
          }
        });
  }

  @Test
  void bytesThatAreMeantAsBytesAreCombined() {
    Op onBytes = Op.of("last", byte[].class, 2, false, (_, b) -> b);
    Parley.run(
        2,
        world -> {
          byte[] bytes = {(byte) (world.rank() + 1), 1};
          world.allReduce(Buffer.of(ByteBuffer.wrap(bytes)), Op.XOR);
          assertThat(bytes).containsExactly(3, 0);
          world.allReduce(Buffer.of(bytes), Op.SUM);
          world.allReduce(Buffer.of(MemorySegment.ofArray(bytes), JAVA_BYTE), Op.SUM);
          bytes[1] = (byte) world.rank();
          world.allReduce(Buffer.of(ByteBuffer.wrap(bytes)), onBytes);
          assertThat(bytes).containsExactly(12, 1);
        });
  }

  @Test
  void aTypedBufferIsUsedFromPositionToLimitAndNotMoved() {
    Parley.run(
        2,
        world -> {
          for (DoubleBuffer data : fourDoublesOfEachKind()) {
            data.put(0, new double[] {9, 1.5, 2.5, 9}).position(1).limit(3);
            for (DoubleBuffer into : fourDoublesOfEachKind()) {
              into.position(2);
              world.allReduce(Buffer.of(data.asReadOnlyBuffer()), Buffer.of(into), Op.SUM);
              assertThat(into.position()).isEqualTo(2);
              assertThat(into.clear()).isEqualTo(DoubleBuffer.wrap(new double[] {0, 0, 3, 5}));
            }
            assertRefused(
                () -> world.allReduce(Buffer.of(data.asReadOnlyBuffer()), Op.SUM), "read-only");
          }
        });
  }

  @Test
  void eachKindOfViewHasItsOwnElementType() {
    for (ByteBuffer bytes : List.of(ByteBuffer.allocate(16), ByteBuffer.allocateDirect(16))) {
      assertThat(VIEWS.stream().map(view -> view.apply(bytes.order(nativeOrder())).toString()))
          .containsExactly("8 shorts", "8 chars", "4 ints", "2 longs", "4 floats", "2 doubles");
    }
    assertRefused(() -> Buffer.of(CharBuffer.wrap("text")), "toCharArray()");
  }

  @Test
  void onlyUntypedBytesMayHaveTheOtherByteOrder() {
    for (ByteBuffer bytes : List.of(ByteBuffer.allocate(8), ByteBuffer.allocateDirect(8))) {
      bytes.order(FOREIGN).putDouble(0, 1.5);
      VIEWS.forEach(view -> assertRefused(() -> view.apply(bytes), "nativeOrder()"));
      assertRefused(
          () -> Buffer.of(MemorySegment.ofBuffer(bytes), JAVA_DOUBLE.withOrder(FOREIGN)),
          "byte order");

      ByteBuffer into = ByteBuffer.allocate(8).order(FOREIGN);
      Parley.run(1, world -> world.sendReceive(Buffer.of(bytes), 0, 0, Buffer.of(into), 0, 0));
      assertThat(into.getDouble()).isEqualTo(1.5);
    }
  }

  private static List<DoubleBuffer> fourDoublesOfEachKind() {
    return List.of(
        DoubleBuffer.wrap(new double[5], 1, 4).slice(),
        ByteBuffer.allocate(35).position(3).order(nativeOrder()).asDoubleBuffer(),
        ByteBuffer.allocateDirect(35).position(3).order(nativeOrder()).asDoubleBuffer());
  }

  private static void assertRefused(ThrowingCallable call, String fix) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(fix);
  }
}
