package io.parley.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A buffer of separate segments, with guard bytes between them. */
final class Segments {
  private static final int GUARD_BYTES = 16;
  private static final byte GUARD = 0x55;

  final Buffer buffer;
  private final MemorySegment memory;
  private final long[] starts;
  private final long[] lengths;

  Segments(Arena arena, long... lengths) {
    this.lengths = lengths;
    starts = new long[lengths.length];
    long end = GUARD_BYTES;
    for (int i = 0; i < lengths.length; i++) {
      starts[i] = end;
      end += lengths[i] + GUARD_BYTES;
    }
    memory = arena.allocate(end).fill(GUARD);
    buffer = Buffer.of(memory).indexed(starts, lengths);
  }

  Segments filled() {
    memory.copyFrom(MemorySegment.ofArray(filledImage()));
    return this;
  }

  void assertFilled() {
    assertThat(memory.mismatch(MemorySegment.ofArray(filledImage())))
        .as("first wrong byte")
        .isEqualTo(-1);
  }

  private byte[] filledImage() {
    var image = new byte[(int) memory.byteSize()];
    Arrays.fill(image, GUARD);
    var message = new SplittableRandom(1);
    for (int i = 0; i < starts.length; i++) {
      for (int at = 0; at < lengths[i]; at++) {
        image[(int) starts[i] + at] = (byte) message.nextInt();
      }
    }
    return image;
  }
}
