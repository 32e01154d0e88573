package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A buffer of a random layout and kind of memory, with a naive record of where its bytes lie. */
final class WorkloadBuffer {
  private static final byte UNTOUCHED = 0x55;

  final Buffer buffer;
  private final MemorySegment memory;
  private final int[] offsets;

  /** With a null arena the memory is an array. */
  WorkloadBuffer(int bytes, Arena arena, SplittableRandom random) {
    int blocks =
        bytes < 8 || random.nextBoolean() ? 1 : 2 + random.nextInt(random.nextBoolean() ? 4 : 60);
    int block = Math.ceilDiv(bytes, blocks);
    int stride = block + random.nextInt(9);
    int span = blocks * stride + 16;
    memory =
        (arena == null ? MemorySegment.ofArray(new byte[span]) : arena.allocate(span))
            .fill(UNTOUCHED);
    boolean backwards = random.nextBoolean();
    long[] starts =
        IntStream.range(0, blocks)
            .mapToLong(i -> 8L + (long) stride * (backwards ? blocks - 1 - i : i))
            .toArray();
    var lengths = new long[blocks];
    Arrays.fill(lengths, block);
    Buffer all = Buffer.of(memory);
    buffer =
        (backwards ? all.indexed(starts, lengths) : all.strided(8, blocks, block, stride))
            .slice(0, bytes);
    offsets = new int[bytes];
    Arrays.setAll(offsets, i -> (int) starts[i / block] + i % block);
  }

  WorkloadBuffer fill(Workload.Letter letter) {
    memory.copyFrom(MemorySegment.ofArray(imageOf(letter)));
    return this;
  }

  void assertHolds(Workload.Letter letter) {
    assertThat(memory.mismatch(MemorySegment.ofArray(imageOf(letter))))
        .as("first wrong byte of %s", letter)
        .isEqualTo(-1);
  }

  private byte[] imageOf(Workload.Letter letter) {
    var image = new byte[(int) memory.byteSize()];
    Arrays.fill(image, UNTOUCHED);
    for (int i = 0; i < Math.min(offsets.length, letter.bytes()); i++) {
      image[offsets[i]] = (byte) (((i + letter.id()) * 0x9E3779B1) >>> 24);
    }
    return image;
  }
}
