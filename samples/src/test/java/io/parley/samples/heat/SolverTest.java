package io.parley.samples.heat;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Parley;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SolverTest {
  @ParameterizedTest(name = "{0} points on {1} ranks")
  @CsvSource({"23, 2", "23, 4", "23, 6", "10, 9", "8, 7"})
  void theResultIsTheSameToTheLastBitForAnyRankCount(int points, int ranks) {
    assertThat(solve(points, ranks)).usingRecursiveComparison().isEqualTo(solve(points, 1));
  }

  @Test
  void halvingTheSpacingQuartersTheError() {
    double coarse = ExactSolution.largestError(solve(31, 1));
    double fine = ExactSolution.largestError(solve(63, 1));
    assertThat(coarse / fine).isBetween(3.9, 4.1);
    assertThat(ExactSolution.allowedError(63)).isBetween(fine, 10 * fine);
  }

  @Test
  void anUnsolvedPlateFailsTheCheck() {
    assertThat(ExactSolution.largestError(new Plate(8)))
        .isGreaterThan(ExactSolution.allowedError(8));
  }

  private static Plate solve(int points, int ranks) {
    var result = new AtomicReference<Plate>();
    Parley.run(
        ranks,
        world ->
            new Solver(world, Tiling.of(points, ranks)).solve((_, _) -> {}).ifPresent(result::set));
    return result.get();
  }
}
