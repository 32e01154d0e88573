package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.CollectiveMismatchException;
import io.parley.internal.request.Tuning.Algorithms;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partners in an all-to-all choose their messages alone, and must agree around a segment's end. */
class LongAllToAllTest {
  private static final int SEGMENT_INTS = 25;

  @ParameterizedTest
  @ValueSource(ints = {SEGMENT_INTS, SEGMENT_INTS + 1, 2 * SEGMENT_INTS, 7 * SEGMENT_INTS + 3})
  void eitherPartnerMayWorkInPlace(int count) {
    for (int ranksInPlace = 0; ranksInPlace <= 2; ranksInPlace++) {
      int below = ranksInPlace;
      Jobs.simulate(
          2,
          Algorithms.AUTO,
          SEGMENT_INTS * Integer.BYTES,
          count,
          world -> {
            int me = world.rank();
            int[] data = IntStream.range(0, 2 * count).map(i -> 2 * i + me).toArray();
            int[] into = me < below ? data : new int[2 * count];
            world.allToAll(Buffer.of(data), Buffer.of(into));
            assertThat(into)
                .isEqualTo(
                    IntStream.range(0, 2 * count)
                        .map(i -> 2 * (me * count + i % count) + i / count)
                        .toArray());
          });
    }
  }

  @ParameterizedTest
  @CsvSource({"10, 100", "100, 10", "100, 101"})
  void countsThatDifferOneWayAreAMismatch(int sent, int expected) {
    for (int seed = 0; seed < 8; seed++) {
      var mismatches = new AtomicInteger();
      Jobs.simulate(
          2,
          Algorithms.AUTO,
          SEGMENT_INTS * Integer.BYTES,
          seed,
          world -> {
            try {
              if (world.rank() == 0) {
                world.allToAll(List.of(ints(1), ints(sent)), List.of(ints(1), ints(10)));
              } else {
                world.allToAll(List.of(ints(10), ints(1)), List.of(ints(expected), ints(1)));
              }
              world.barrier();
            } catch (CollectiveMismatchException _) {
              mismatches.incrementAndGet();
            }
          });
      assertThat(mismatches).hasValue(2);
    }
  }

  private static Buffer ints(int count) {
    return Buffer.of(new int[count]);
  }
}
