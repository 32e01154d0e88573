package io.parley.endtoend;

import static io.parley.endtoend.Talk.assertStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import java.lang.foreign.MemorySegment;

/** A receive buffer with a margin on each side, which knows whether anything else was written. */
final class Inbox {
  static final int MARGIN_BYTES = 64;
  private static final byte BLANK = (byte) 0xA5;

  private final MemorySegment memory;

  Inbox(MemorySegment memoryWithMargins) {
    memory = memoryWithMargins.fill(BLANK);
  }

  Buffer buffer() {
    return Buffer.of(memory).slice(MARGIN_BYTES, memory.byteSize() - 2 * MARGIN_BYTES);
  }

  /** Checks for the first bytes of {@link Memory#pattern}, and that the rest is unchanged. */
  void assertHolds(int bytes, int seed) {
    assertHolds(Memory.HEAP.pattern(bytes, seed));
  }

  void assertHolds(MemorySegment prefix) {
    MemorySegment expected = Memory.HEAP.allocate(memory.byteSize()).fill(BLANK);
    expected.asSlice(MARGIN_BYTES).copyFrom(prefix);
    assertThat(memory.mismatch(expected))
        .as("first wrong byte, margin included, for a message of %d", prefix.byteSize())
        .isEqualTo(-1);
  }

  void assertUntouched() {
    assertHolds(0, 0);
  }

  /** Receives a whole {@link Memory#message} and checks it. */
  void expect(Communicator world, int from, int tag, int bytes, int seed) {
    assertStatus(world.receive(buffer(), from, tag), from, tag, bytes);
    assertHolds(bytes, seed);
  }
}
