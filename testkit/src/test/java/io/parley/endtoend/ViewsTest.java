package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.parley.Buffer;
import io.parley.Parley;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ViewsTest {
  @Test
  void aSubarrayHasTheElementsOfItsBoxInRowMajorOrder() {
    var random = new Random(1);
    Parley.run(
        1,
        world -> {
          for (int trial = 0; trial < 300; trial++) {
            long[] shape = random.longs(1 + random.nextInt(5), 1, 6).toArray();
            long[] start = Arrays.stream(shape).map(random::nextLong).toArray();
            long[] size = new long[shape.length];
            Arrays.setAll(
                size, i -> random.nextInt(30) == 0 ? 0 : 1 + random.nextLong(shape[i] - start[i]));
            int[] all =
                IntStream.range(0, (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b)).toArray();
            int[] expected =
                Arrays.stream(all).filter(index -> isInside(index, shape, start, size)).toArray();
            var got = new int[expected.length];
            world.sendReceive(
                Buffer.of(all).subarray(shape, start, size), 0, 0, Buffer.of(got), 0, 0);
            assertThat(got).isEqualTo(expected);

            var back = new int[all.length];
            world.sendReceive(
                Buffer.of(got), 0, 0, Buffer.of(back).subarray(shape, start, size), 0, 0);
            assertThat(back)
                .isEqualTo(
                    Arrays.stream(all)
                        .map(index -> isInside(index, shape, start, size) ? index : 0)
                        .toArray());
          }
        });
  }

  @Test
  void aBoxThatDoesNotFitIsRefused() {
    Buffer data = Buffer.of(new int[12]);
    long[] ones = {1, 1};
    assertThatIllegalArgumentException()
        .isThrownBy(() -> data.subarray(new long[] {3, 4}, new long[] {1, 4}, ones))
        .withMessageContaining("dimension 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> data.subarray(new long[] {3, 4}, new long[] {-1, 0}, ones))
        .withMessageContaining("dimension 0");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> data.subarray(new long[] {12}, ones, ones))
        .withMessageContaining("one length");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> data.subarray(new long[] {1L << 32, 1L << 32}, ones, ones))
        .withMessageContaining("more than a buffer of 12 ints");
  }

  @Test
  void blocksServeTheCollectivesThatTakeLists() {
    Parley.run(
        3,
        world -> {
          var mine = new int[world.rank()];
          Arrays.fill(mine, world.rank());
          var all = new int[4];
          world.allGather(Buffer.of(mine), Buffer.of(all).blocks(0, 1, 2));
          assertThat(all).containsExactly(1, 2, 2, 0);
          assertThatIllegalArgumentException()
              .isThrownBy(() -> Buffer.of(all).blocks(3, 2))
              .withMessageContaining("outside a buffer of 4 ints");
        });
  }

  private static boolean isInside(long index, long[] shape, long[] start, long[] size) {
    for (int i = shape.length - 1; i >= 0; index /= shape[i--]) {
      if (index % shape[i] < start[i] || index % shape[i] >= start[i] + size[i]) {
        return false;
      }
    }
    return true;
  }
}
