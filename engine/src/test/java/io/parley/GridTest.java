package io.parley;

import static io.parley.Communicator.NO_PEER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GridTest {
  private static final Grid GRID = Grid.of(2, 3);

  @Test
  void balancedExtentsAreNearToACube() {
    assertThat(Grid.balanced(1, 3)).isEqualTo(Grid.of(1, 1, 1));
    assertThat(Grid.balanced(7, 1)).isEqualTo(Grid.of(7));
    assertThat(Grid.balanced(7, 2)).isEqualTo(Grid.of(7, 1));
    assertThat(Grid.balanced(6, 3)).isEqualTo(Grid.of(3, 2, 1));
    assertThat(Grid.balanced(72, 2)).isEqualTo(Grid.of(9, 8));
    assertThat(Grid.balanced(1 << 30, 4)).isEqualTo(Grid.of(256, 256, 128, 128));
    assertThat(Grid.balanced(Integer.MAX_VALUE, 2)).isEqualTo(Grid.of(Integer.MAX_VALUE, 1));
  }

  @Test
  void noGridOfThreeDimensionsHasASmallerLongestSide() {
    for (int a = 1; a <= 12; a++) {
      for (int b = 1; b <= a; b++) {
        for (int c = 1; c <= b; c++) {
          Grid grid = Grid.balanced(a * b * c, 3);
          assertThat(grid.size()).isEqualTo(a * b * c);
          assertThat(new int[] {grid.extent(2), grid.extent(1), grid.extent(0), a}).isSorted();
        }
      }
    }
  }

  @Test
  void ranksAreInRowMajorOrder() {
    Grid grid = Grid.of(2, 3, 4);
    assertThat(grid.coordinatesOf(1)).containsExactly(0, 0, 1);
    assertThat(grid.coordinatesOf(18)).containsExactly(1, 1, 2);
    assertThat(IntStream.range(0, 24)).allMatch(r -> grid.rankAt(grid.coordinatesOf(r)) == r);
  }

  @Test
  void onlyPeriodicDimensionsWrap() {
    Grid ring = GRID.periodic(1);
    assertThat(ring.neighbor(1, 0, 1)).isEqualTo(4);
    assertThat(ring.neighbor(1, 0, -1)).isEqualTo(NO_PEER);
    assertThat(ring.neighbor(3, 1, -1)).isEqualTo(5);
    assertThat(ring.neighbor(5, 1, Integer.MAX_VALUE)).isEqualTo(3);
    assertThat(ring.rankAt(1, -4)).isEqualTo(5);
    assertThat(GRID.neighbor(2, 1, 1)).isEqualTo(NO_PEER);
    assertThat(ring).isNotEqualTo(GRID).hasToString("a grid of 2 x 3 (periodic)");
    assertThat(ring.periodic(0))
        .isEqualTo(GRID.periodic(0, 1))
        .hasSameHashCodeAs(GRID.periodic(0, 1));
  }

  @Test
  void itKeepsNoArrayOfTheCallers() {
    int[] extents = {2, 3};
    Grid grid = Grid.of(extents);
    extents[0] = 9;
    assertThat(grid).isEqualTo(GRID);
  }

  @Test
  void badInputIsNamed() {
    refused("not []", Grid::of);
    refused("not [2, 0]", () -> Grid.of(2, 0));
    refused("more ranks", () -> Grid.of(65536, 65536));
    refused("not 0 and 2", () -> Grid.balanced(0, 2));
    refused("not 4 and 0", () -> Grid.balanced(4, 0));
    refused("the dimension is 2", () -> GRID.periodic(2));
    refused("the dimension is -1", () -> GRID.extent(-1));
    refused("the dimension is 2", () -> GRID.neighbor(0, 2, 1));
    refused("the rank is 6, but a grid of 2 x 3 has 0 to 5", () -> GRID.coordinatesOf(6));
    refused("one coordinate for each", () -> GRID.rankAt(1));
    refused("[0, 3] lies outside", () -> GRID.rankAt(0, 3));
  }

  private static void refused(String words, Runnable call) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(words);
  }
}
