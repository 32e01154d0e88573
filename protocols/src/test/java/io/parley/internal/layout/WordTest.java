package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

class WordTest {
  /** A signalling NaN in either byte order, whose bits a copy through a double could change. */
  private static final byte[] WORD = {0x7f, -16, 1, 2, 3, 4, -16, 0x7f};

  @Test
  void eightBytesCrossBetweenAllKindsOfMemoryAtOddOffsets() {
    for (MemorySegment from : everyKind()) {
      Layout.of(from).unpack(3, 8, MemorySegment.ofArray(WORD), 0);
      for (MemorySegment to : everyKind()) {
        Layout.of(from).slice(1, 12).pack(2, 8, to, 5);
        assertThat(to.toArray(JAVA_BYTE))
            .containsExactly(0, 0, 0, 0, 0, 0x7f, -16, 1, 2, 3, 4, -16, 0x7f, 0, 0, 0);
      }
    }
  }

  @Test
  void aClosedArenaIsACountedFault() {
    Layout gone;
    try (Arena arena = Arena.ofShared()) {
      gone = Layout.of(arena.allocate(8));
    }
    long before = Layout.faults();
    assertThatThrownBy(gone::toArray).isInstanceOf(IllegalStateException.class);
    assertThat(Layout.faults()).isGreaterThan(before);
  }

  private static List<MemorySegment> everyKind() {
    return List.of(
        Arena.ofAuto().allocate(16),
        MemorySegment.ofArray(new double[2]),
        MemorySegment.ofArray(new int[4]),
        MemorySegment.ofArray(new byte[16]));
  }
}
