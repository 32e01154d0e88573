package io.parley.internal.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Layouts that are built in a loop, each from the last. */
@Timeout(60)
class DeepNestingTest {
  private static final int PIECES = 200_000;

  private final byte[] memory = noise();
  private final Layout whole = Layout.of(memory);

  @Test
  void piecesMayBeAddedOneByOneAtEitherEnd() {
    Layout appended = Layout.EMPTY;
    Layout prepended = Layout.EMPTY;
    var expected = new byte[PIECES];
    for (int i = 0; i < PIECES; i++) {
      appended = Layout.concat(List.of(appended, whole.slice(2L * i, 1)));
      prepended = Layout.concat(List.of(whole.slice(2L * (PIECES - 1 - i), 1), prepended));
      expected[i] = memory[2 * i];
    }
    for (Layout pieces : List.of(appended, prepended)) {
      assertThat(pieces.toArray()).isEqualTo(expected);
      assertThat(pieces.overlapsItself()).isFalse();
      assertThat(Layout.concat(List.of(pieces, whole.slice(PIECES, 1))).overlapsItself()).isTrue();
    }
    assertThat(appended.coincides(prepended)).isTrue();
  }

  @Test
  void aLongWindowMaySlideByJoiningAndSlicing() {
    int width = PIECES / 10;
    Layout window = whole.slice(0, width);
    for (int i = width; i < 3 * width; i++) {
      window = Layout.concat(List.of(window, whole.slice(i, 1))).slice(1, width);
    }
    assertThat(window.toArray()).isEqualTo(Arrays.copyOfRange(memory, 2 * width, 3 * width));
  }

  @Test
  void stridesOfJoinsMayNestToAnyDepth() {
    int half = 5_000;
    Layout layout = whole.slice(0, 2L * half);
    byte[] expected = Arrays.copyOf(memory, 2 * half);
    for (int i = 0; i < 20_000; i++) {
      // Adds a byte at the end, and drops the one in the middle.
      layout =
          Layout.concat(List.of(layout, whole.slice(2L * half + i, 1)))
              .strided(0, 2, half, half + 1);
      System.arraycopy(expected, half + 1, expected, half, half - 1);
      expected[2 * half - 1] = memory[2 * half + i];
    }
    assertThat(layout.toArray()).isEqualTo(expected);
    assertThat(layout.overlapsItself()).isFalse();
  }

  @Test
  void doublingTakesNoMemoryAndEndsWithAClearError() {
    Layout doubled = whole.slice(0, 1);
    for (int i = 0; i < 62; i++) {
      doubled = Layout.concat(List.of(doubled, doubled));
    }
    List<Layout> twice = List.of(doubled, doubled);

    assertThat(doubled.slice(1L << 61, 2).toArray()).containsExactly(memory[0], memory[0]);
    assertThat(doubled.overlapsItself()).isTrue();
    assertThatThrownBy(() -> Layout.concat(twice))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("more than");
  }

  private static byte[] noise() {
    var array = new byte[2 * PIECES];
    new SplittableRandom(1).nextBytes(array);
    return array;
  }
}
