package io.parley.samples.nas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.parley.Parley;
import io.parley.samples.common.Arguments;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values on the way to the published ones, which tell where a kernel that fails went wrong. */
class IngredientsTest {
  private static final long SEED = 314_159_265;

  @Test
  void skippingAheadReachesTheStateThatDrawingDoes() {
    var draws = new Draws(SEED, 0);
    assertThat(draws.next() * 0x1p46).isEqualTo(55_909_509_111_989.0);
    for (int i = 2; i < 1_000_000; i++) {
      double _ = draws.next();
    }
    assertThat(draws.next() * 0x1p46).isEqualTo(50_447_193_586_593.0);
    assertThat(new Draws(SEED, 999_999).next() * 0x1p46).isEqualTo(50_447_193_586_593.0);
  }

  @Test
  void theFirstVectorOfCg() {
    List<RandomMatrix.Entry> vector = RandomMatrix.drawVector(new Draws(SEED, 1), 1400, 7, 0);
    assertThat(vector)
        .map(RandomMatrix.Entry::position)
        .containsExactlyInAnyOrder(0, 36, 42, 494, 657, 886, 1032, 1326);
    assertThat(vector)
        .filteredOn(entry -> entry.position() == 36)
        .singleElement()
        .satisfies(entry -> assertThat(entry.value()).isCloseTo(0.78556265023, within(1e-11)));
  }

  @ParameterizedTest
  @CsvSource({"S, 78148, 9.9986441579", "W, 508402, 11.9997003727", "A, 1853104, 19.9997581277"})
  void theMatrixOfCgAndItsFirstStep(String problemClass, int nonZeros, double zeta) {
    Cg.Problem problem = Arguments.parse(new Cg(), "--class", problemClass).problem();
    assertThat(
            RandomMatrix.rows(problem.n(), problem.k(), problem.shift(), 0, problem.n()).entries())
        .isEqualTo(nonZeros);
    Parley.run(
        1,
        world ->
            assertThat(new Cg.Iteration(world, new Stopwatch(world), problem).run(1))
                .isCloseTo(zeta, within(1e-10)));
  }

  @Test
  void theFirstKeysOfIs() {
    Parley.run(
        1,
        world ->
            assertThat(new Is.Keys(world, new Is().problem()).own)
                .startsWith(1585, 825, 1060, 1343, 956));
  }
}
