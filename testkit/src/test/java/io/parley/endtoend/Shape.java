package io.parley.endtoend;

import io.parley.Buffer;
import java.util.Arrays;

/** A way to lay out ints, with the positions that it should select worked out independently. */
enum Shape {
  SLICE,
  COLUMN,
  SMALL_BLOCKS,
  LARGE_BLOCKS,
  INDEXED,
  CONCATENATED,
  SLICE_OF_STRIDED,
  STRIDED_OF_STRIDED;

  /** Every shape of {@code count} ints fits in this many times as many. */
  static final int SPREAD = 5;

  /** The count is a multiple of 12. */
  Buffer select(Buffer all, int count) {
    int third = count / 3;
    return switch (this) {
      case SLICE -> all.slice(7, count);
      case COLUMN -> all.strided(1, count, 1, 4);
      case SMALL_BLOCKS -> all.strided(0, third, 3, 5);
      case LARGE_BLOCKS -> all.strided(2, 3, third, third + 5);
      case INDEXED ->
          all.indexed(
              new long[] {2L * count, 9, 0, count}, new long[] {third, 0, 1, 2L * third - 1});
      case CONCATENATED ->
          Buffer.concat(all.slice(2L * count, third), all.slice(0, 0), all.strided(0, third, 2, 3));
      case SLICE_OF_STRIDED -> all.strided(0, third + 1, 3, 5).slice(1, count);
      case STRIDED_OF_STRIDED -> all.strided(0, count, 2, 3).strided(1, third, 3, 4);
    };
  }

  /** Where element i lies. */
  int position(int i, int count) {
    int third = count / 3;
    return switch (this) {
      case SLICE -> 7 + i;
      case COLUMN -> 1 + 4 * i;
      case SMALL_BLOCKS -> inBlocks(i, 3, 5);
      case LARGE_BLOCKS -> 2 + inBlocks(i, third, third + 5);
      case INDEXED -> i < third ? 2 * count + i : i == third ? 0 : count + i - third - 1;
      case CONCATENATED -> i < third ? 2 * count + i : inBlocks(i - third, 2, 3);
      case SLICE_OF_STRIDED -> inBlocks(i + 1, 3, 5);
      case STRIDED_OF_STRIDED -> inBlocks(1 + inBlocks(i, 3, 4), 2, 3);
    };
  }

  /** Memory that holds 0, 1, 2, ... in this shape, and the filler everywhere else. */
  int[] filled(int count, int filler) {
    var ints = new int[SPREAD * count];
    Arrays.fill(ints, filler);
    for (int i = 0; i < count; i++) {
      ints[position(i, count)] = i;
    }
    return ints;
  }

  private static int inBlocks(int i, int blockLength, int stride) {
    return i / blockLength * stride + i % blockLength;
  }
}
