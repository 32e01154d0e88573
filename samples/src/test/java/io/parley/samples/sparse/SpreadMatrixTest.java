package io.parley.samples.sparse;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.testkit.ParleyTest;
import io.parley.testkit.Simulation;
import io.parley.testkit.Trace;
import java.util.List;
import java.util.Random;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SpreadMatrixTest {
  /** Small whole numbers, so that the order of a sum does not matter. */
  @ParleyTest(
      ranks = {1, 3, 5},
      seeds = 3,
      buffering = false)
  void theProductIsThatOfTheWholeMatrixThoughRanksOutnumberRows(Communicator world) {
    var random = new Random(1);
    for (int size : new int[] {1, 2, 17}) {
      Rows whole =
          matrix(
              size,
              (row, column) -> row == column || random.nextInt(4) == 0 ? 1 + random.nextInt(9) : 0);
      double[] x = random.ints(size, -9, 9).asDoubleStream().toArray();
      var expected = new double[size];
      whole.multiply(x, expected);

      boolean root = world.rank() == 0;
      var spread = SpreadMatrix.scatter(world, root ? whole : null);
      double[] y = spread.newVector();
      spread.multiply(spread.scatterVector(root ? x : null), y);
      assertThat(spread.gatherVector(y)).containsExactly(root ? expected : new double[0]);
    }
  }

  @Test
  void aProductMovesOnlyWhatNeighboursNeed() {
    Rows band = matrix(30, (row, column) -> Math.abs(row - column) <= 2 ? 1 : 0);
    Trace trace =
        Simulation.ranks(3)
            .run(
                world -> {
                  var spread = SpreadMatrix.scatter(world, world.rank() == 0 ? band : null);
                  spread.multiply(spread.newVector(), spread.newVector());
                  assertThat(spread.haloSize()).isEqualTo(world.rank() == 1 ? 4 : 2);
                });
    List<String> halo =
        trace.messages().stream()
            .filter(line -> line.contains("Halo.startExchange"))
            .map(line -> line.substring(0, line.indexOf(';')).strip())
            .toList();
    assertThat(halo)
        .as(String.join("\n", trace.messages()))
        .containsExactlyInAnyOrder(
            "rank 0 -> rank 1: tag 1, 2 doubles", "rank 1 -> rank 0: tag 1, 2 doubles",
            "rank 1 -> rank 2: tag 1, 2 doubles", "rank 2 -> rank 1: tag 1, 2 doubles");
  }

  @ParleyTest(ranks = 2, seeds = 1)
  void rowsAreDealtByTheirNonZeros(Communicator world) {
    Rows topHeavy = matrix(10, (row, column) -> row == 0 || row == column ? 1 : 0);
    assertThat(SpreadMatrix.scatter(world, world.rank() == 0 ? topHeavy : null).newVector())
        .hasSize(world.rank() == 0 ? 1 : 9);
  }

  private static Rows matrix(int size, IntBinaryOperator element) {
    var rows = new Rows.Builder(size, 0);
    IntStream.range(0, size)
        .forEach(
            row -> {
              for (int column = 0; column < size; column++) {
                int value = element.applyAsInt(row, column);
                if (value != 0) {
                  rows.add(column, value);
                }
              }
              rows.endRow();
            });
    return rows.build();
  }
}
