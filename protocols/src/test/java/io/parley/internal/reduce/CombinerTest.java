package io.parley.internal.reduce;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sums of doubles take one of several loops, which must all give the same bits. */
class CombinerTest {
  private static final int VALUES = 3000;
  private static final int BYTES = VALUES * Double.BYTES;
  private static final Reduction SUM = new Reduction.BuiltIn(Operator.SUM, ElementType.DOUBLE);

  private final double[] arriving = noise(1);
  private final double[] terms = noise(2);

  private enum Place {
    DOUBLES,
    DOUBLES_AT_ODD_OFFSET,
    SLICE_OF_DOUBLES,
    BYTES_AT_ODD_OFFSET,
    NATIVE_AT_ODD_OFFSET,
    STRIDED,
    TWO_SEGMENTS;

    Layout holding(double[] values) {
      Layout layout =
          switch (this) {
            case DOUBLES -> doubles(VALUES + 1).slice(Double.BYTES, BYTES);
            case DOUBLES_AT_ODD_OFFSET -> doubles(VALUES + 1).slice(3, BYTES);
            case SLICE_OF_DOUBLES ->
                Layout.of(MemorySegment.ofArray(new double[VALUES + 2]).asSlice(3))
                    .slice(13, BYTES);
            case BYTES_AT_ODD_OFFSET -> Layout.of(new byte[BYTES + 3]).slice(3, BYTES);
            case NATIVE_AT_ODD_OFFSET ->
                Layout.of(Arena.ofAuto().allocate(BYTES + 3)).slice(3, BYTES);
            case STRIDED -> doubles(2 * VALUES).strided(0, VALUES / 300, 2400, 4800);
            case TWO_SEGMENTS -> Layout.concat(List.of(doubles(1500), doubles(VALUES - 1500)));
          };
      layout.unpack(0, BYTES, MemorySegment.ofArray(values), 0);
      return layout;
    }

    private static Layout doubles(int count) {
      return Layout.of(MemorySegment.ofArray(new double[count]));
    }
  }

  @ParameterizedTest(name = "in pieces of {0} bytes")
  @ValueSource(ints = {8, 1021, 4099, BYTES})
  void sumsAreTheSameInEveryKindOfMemory(int pieceBytes) {
    var expected = new double[VALUES];
    Arrays.setAll(expected, i -> arriving[i] + terms[i]);
    for (MemorySegment frame : List.of(MemorySegment.ofArray(arriving), inNative(arriving))) {
      for (Place ownPlace : Place.values()) {
        Layout own = ownPlace.holding(terms);
        var targets = new ArrayList<Layout>();
        for (Place place : Place.values()) {
          targets.add(place.holding(new double[VALUES]));
        }
        targets.add(own); // Last, since it overwrites the terms.
        for (Layout results : targets) {
          var combiner = new Combiner(new Workbench(), SUM, own, results, true);
          for (int at = 0; at < BYTES; at += pieceBytes) {
            combiner.unpack(at, Math.min(pieceBytes, BYTES - at), frame, at);
          }
          assertThat(valuesOf(results))
              .as("own %s, results %d", ownPlace, targets.indexOf(results))
              .isEqualTo(expected);
        }
      }
    }
  }

  @ParameterizedTest(name = "native: {0}")
  @ValueSource(booleans = {false, true})
  void aLongPieceIsSummedToItsEnd(boolean isNative) {
    double[] many = new Random(3).doubles(100_003).toArray();
    MemorySegment frame = Arena.ofAuto().allocateFrom(JAVA_DOUBLE_UNALIGNED, many);
    Layout sums =
        Layout.of(
            isNative
                ? Arena.ofAuto().allocateFrom(JAVA_DOUBLE_UNALIGNED, many)
                : MemorySegment.ofArray(many.clone()));

    new Combiner(new Workbench(), SUM, sums, sums, true).unpack(0, sums.bytes(), frame, 0);

    assertThat(valuesOf(sums)).isEqualTo(Arrays.stream(many).map(x -> 2 * x).toArray());
  }

  @Test
  void ownTermsMayBeReadOnly() {
    var expected = new double[VALUES];
    Arrays.setAll(expected, i -> arriving[i] + terms[i]);
    for (MemorySegment own : List.of(MemorySegment.ofArray(terms), inNative(terms))) {
      for (Place place : Place.values()) {
        Layout results = place.holding(new double[VALUES]);
        new Combiner(new Workbench(), SUM, Layout.of(own.asReadOnly()), results, true)
            .unpack(0, BYTES, inNative(arriving), 0);
        assertThat(valuesOf(results)).as("results %s", place).isEqualTo(expected);
      }
    }
  }

  @Test
  void aClosedArenaIsAFaultOfTheCopyAndNotOfTheOperator() {
    Layout gone;
    try (Arena arena = Arena.ofShared()) {
      gone = Layout.of(arena.allocate(BYTES));
    }
    var combiner = new Combiner(new Workbench(), SUM, gone, gone, true);

    assertThatThrownBy(() -> combiner.unpack(0, BYTES, inNative(arriving), 0))
        .isInstanceOf(IllegalStateException.class);
    assertThat(combiner.thrown()).isNull();
  }

  private static double[] noise(int seed) {
    return new Random(seed).doubles(VALUES, -1e9, 1e9).toArray();
  }

  private static MemorySegment inNative(double[] values) {
    return Arena.ofAuto().allocate(BYTES).copyFrom(MemorySegment.ofArray(values));
  }

  private static double[] valuesOf(Layout layout) {
    return MemorySegment.ofArray(layout.toArray()).toArray(JAVA_DOUBLE_UNALIGNED);
  }
}
