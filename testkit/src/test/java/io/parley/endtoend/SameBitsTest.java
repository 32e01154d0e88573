package io.parley.endtoend;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Op;
import io.parley.Parley;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NaNs and zeros come out of a reduction with the same bits, whatever bits went in. */
class SameBitsTest {
  private static final double[] VALUES = {
    Double.NaN,
    Double.longBitsToDouble(0xfff8000000000000L),
    Double.longBitsToDouble(0x7ffc000000000001L),
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    0.0,
    -0.0,
    1.5
  };

  private static final Map<Op, DoubleBinaryOperator> OPERATORS =
      Map.of(
          Op.SUM,
          (a, b) -> a + b,
          Op.PRODUCT,
          (a, b) -> a * b,
          Op.MIN,
          Math::min,
          Op.MAX,
          Math::max);

  /** The counts reach the short loops, the loops for long sums, and the long algorithm. */
  @ParameterizedTest(name = "{0} values")
  @ValueSource(ints = {64, 1000, 20_000})
  void everyPairOfSpecialValuesGivesJavasResultWithOneNaN(int count) {
    Job.hostVariants()
        .filter(job -> job.has("link", "ipc"))
        .findFirst()
        .orElseThrow()
        .run(
            2,
            world -> {
              var mine = new double[count];
              Arrays.setAll(mine, i -> operand(world.rank(), i));
              var floats = new float[count];
              for (int i = 0; i < count; i++) {
                floats[i] = (float) mine[i];
              }
              for (Op op : List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX)) {
                DoubleBinaryOperator java = requireNonNull(OPERATORS.get(op));
                var expected = new double[count];
                Arrays.setAll(expected, i -> java.applyAsDouble(operand(0, i), operand(1, i)));
                for (MemorySegment into :
                    List.of(
                        MemorySegment.ofArray(new double[count]),
                        MemorySegment.ofArray(new double[count + 1]).asSlice(8),
                        Arena.ofAuto().allocate(JAVA_DOUBLE, count))) {
                  Buffer data =
                      into.isNative()
                          ? Buffer.of(Arena.ofAuto().allocateFrom(JAVA_DOUBLE, mine), JAVA_DOUBLE)
                          : Buffer.of(mine);
                  world.allReduce(data, Buffer.of(into, JAVA_DOUBLE), op);
                  assertBits(into.toArray(JAVA_DOUBLE), expected);
                }
                var results = new int[count];
                world.allReduce(
                    Buffer.of(floats), Buffer.of(MemorySegment.ofArray(results), JAVA_FLOAT), op);
                assertThat(results)
                    .isEqualTo(
                        Arrays.stream(expected)
                            .mapToInt(x -> Float.floatToIntBits((float) x))
                            .toArray());
              }
            });
  }

  @Test
  void locationsAndUsersOperatorsGiveOneNaNToo() {
    Op plus = Op.of("plus", double[].class, 1, true, (a, b) -> new double[] {a[0] + b[0]});
    Parley.run(
        2,
        world -> {
          int me = world.rank();
          double nan = VALUES[1 + me];
          double[] pairs = {nan, 7, me == 0 ? 0.0 : -0.0, me, me == 0 ? 1 : nan, me};
          var into = new double[pairs.length];

          world.allReduce(Buffer.of(pairs), Buffer.of(into), Op.MIN_LOCATION);
          assertBits(into, Double.NaN, 7, -0.0, 1, Double.NaN, 1);
          world.allReduce(Buffer.of(pairs), Buffer.of(into), Op.MAX_LOCATION);
          assertBits(into, Double.NaN, 7, 0.0, 0, Double.NaN, 1);
          world.allReduce(Buffer.of(pairs), Buffer.of(into), plus);
          assertBits(into, Double.NaN, 14, 0.0, 1, Double.NaN, 1);
        });
  }

  private static double operand(int rank, int index) {
    return VALUES[(rank == 0 ? index : index / VALUES.length) % VALUES.length];
  }

  /** Unlike the raw conversion, {@code doubleToLongBits} gives the one NaN that is expected. */
  private static void assertBits(double[] actual, double... expected) {
    assertThat(MemorySegment.ofArray(actual).toArray(JAVA_LONG))
        .isEqualTo(Arrays.stream(expected).mapToLong(Double::doubleToLongBits).toArray());
  }
}
