package io.parley.internal.layout;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A layout over one array, beside the index in that array of each of its bytes. */
final class ModelledLayout {
  static final int MEMORY_BYTES = 200;

  final Layout layout;
  final int[] indexes;
  final String recipe;

  private ModelledLayout(Layout layout, IntStream indexes, String recipe) {
    this.layout = layout;
    this.indexes = indexes.toArray();
    this.recipe = recipe;
  }

  /** Applies so many random operations, one on top of the other. */
  static ModelledLayout random(byte[] memory, SplittableRandom random, int depth) {
    if (depth == 0) {
      return new ModelledLayout(Layout.of(memory), IntStream.range(0, memory.length), "memory");
    }
    ModelledLayout base = random(memory, random, depth - 1);
    return switch (random.nextInt(4)) {
      case 0 -> base.slice(random);
      case 1 -> base.strided(random);
      case 2 -> base.indexed(random);
      default ->
          concat(
              Stream.concat(
                      Stream.of(base),
                      Stream.generate(() -> random(memory, random, random.nextInt(depth)))
                          .limit(random.nextInt(3)))
                  .toList());
    };
  }

  int size() {
    return indexes.length;
  }

  byte[] gather(byte[] memory) {
    var bytes = new byte[size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = memory[indexes[i]];
    }
    return bytes;
  }

  @Override
  public String toString() {
    return recipe;
  }

  private static ModelledLayout concat(List<ModelledLayout> parts) {
    return new ModelledLayout(
        Layout.concat(parts.stream().map(part -> part.layout).toList()),
        parts.stream().flatMapToInt(part -> Arrays.stream(part.indexes)),
        "concat" + parts);
  }

  private ModelledLayout slice(SplittableRandom random) {
    int from = random.nextInt(size() / 2 + 1);
    int length = random.nextInt(size() - from + 1);
    return new ModelledLayout(
        layout.slice(from, length),
        range(from, length),
        "%s.slice(%d, %d)".formatted(recipe, from, length));
  }

  private ModelledLayout strided(SplittableRandom random) {
    int from = random.nextInt(size() / 4 + 1);
    int block = random.nextInt(Math.min(12, size() - from) + 1);
    int stride = random.nextInt(2 * block + 3);
    int fitting = stride == 0 ? 5 : 1 + (size() - from - block) / stride;
    int blocks = random.nextInt(Math.min(fitting, 40) + 1);
    return new ModelledLayout(
        layout.strided(from, blocks, block, stride),
        IntStream.range(0, blocks).flatMap(i -> range(from + i * stride, block)),
        "%s.strided(%d, %d, %d, %d)".formatted(recipe, from, blocks, block, stride));
  }

  private ModelledLayout indexed(SplittableRandom random) {
    long[] starts = random.longs(random.nextInt(7), 0, size() + 1L).toArray();
    long[] lengths =
        Arrays.stream(starts).map(at -> random.nextLong(Math.min(40, size() - at) + 1)).toArray();
    return new ModelledLayout(
        layout.indexed(starts, lengths),
        IntStream.range(0, starts.length).flatMap(i -> range((int) starts[i], (int) lengths[i])),
        "%s.indexed(%s, %s)".formatted(recipe, Arrays.toString(starts), Arrays.toString(lengths)));
  }

  private IntStream range(int from, int length) {
    return Arrays.stream(indexes, from, from + length);
  }
}
