package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest {
  private static final int BYTES = 512;

  /** A signalling NaN in either byte order, whose bits a copy through a double could change. */
  private static final byte[] WORD = {0x7f, -16, 1, 2, 3, 4, -16, 0x7f};

  @ParameterizedTest(name = "blocks of {0} bytes")
  @ValueSource(ints = {1, 4, 8, 12, 16, 56, 64, 100})
  void blocksCrossBetweenAllKindsOfMemoryAtOddOffsets(int block) {
    for (int blocks : new int[] {1, 3}) {
      var source = new byte[BYTES];
      var packed = new byte[BYTES];
      for (int i = 0; i < blocks * block; i++) {
        packed[5 + i] = (byte) (WORD[i % 8] + i / 8);
        source[3 + i / block * (block + 7) + i % block] = packed[5 + i];
      }
      for (MemorySegment from : everyKind()) {
        Layout layout = Layout.of(from).strided(3, blocks, block, block + 7);
        for (MemorySegment to : everyKind()) {
          MemorySegment.copy(source, 0, from, JAVA_BYTE, 0, BYTES);
          layout.pack(0, layout.bytes(), to, 5);
          assertThat(to.toArray(JAVA_BYTE)).as("%s to %s", from, to).isEqualTo(packed);

          MemorySegment.copy(new byte[BYTES], 0, from, JAVA_BYTE, 0, BYTES);
          layout.unpack(0, layout.bytes(), to, 5);
          assertThat(from.toArray(JAVA_BYTE)).as("%s from %s", from, to).isEqualTo(source);
        }
      }
    }
  }

  @ParameterizedTest(name = "{0} bytes")
  @ValueSource(ints = {8, 16, 100})
  void aClosedArenaIsACountedFault(int bytes) {
    Layout gone;
    try (Arena arena = Arena.ofShared()) {
      gone = Layout.of(arena.allocate(bytes));
    }
    long before = Layout.faults();
    assertThatThrownBy(gone::toArray).isInstanceOf(IllegalStateException.class);
    assertThat(Layout.faults()).isGreaterThan(before);
  }

  private static List<MemorySegment> everyKind() {
    return List.of(
        Arena.ofAuto().allocate(BYTES),
        MemorySegment.ofArray(new double[BYTES / 8]),
        MemorySegment.ofArray(new long[BYTES / 8]),
        MemorySegment.ofArray(new float[BYTES / 4]),
        MemorySegment.ofArray(new int[BYTES / 4]),
        MemorySegment.ofArray(new short[BYTES / 2]),
        MemorySegment.ofArray(new char[BYTES / 2]),
        MemorySegment.ofArray(new byte[BYTES]));
  }
}
