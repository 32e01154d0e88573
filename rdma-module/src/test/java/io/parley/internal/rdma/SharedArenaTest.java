package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.linux.Libc;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedArenaTest {
  @BeforeEach
  void needsLinux() {
    assumeTrue("true".equals(System.getenv("CI")) || Libc.isAvailable(), "mapping needs Linux");
  }

  @Test
  void allocationsAreZeroedAlignedDisjointAndMappable() {
    try (Arena arena = SharedArena.open()) {
      var segments = new ArrayList<MemorySegment>();
      for (long bytes : new long[] {0, 1, 4097, 3 << 20, 7, 1 << 20}) {
        for (long alignment : new long[] {1, 64, 1 << 16}) {
          MemorySegment segment = arena.allocate(bytes, alignment);
          assertThat(segment.address() % alignment).isZero();
          assertThat(segment.mismatch(MemorySegment.ofArray(new byte[(int) bytes]))).isEqualTo(-1);
          assertThat(SharedRegion.of(segment)).isNotNull();
          assertThat(segments).allMatch(other -> other.asOverlappingSlice(segment).isEmpty());
          segments.add(segment.fill((byte) 1));
        }
      }
    }
  }

  @Test
  void otherMemoryIsNotMappable() {
    assertThat(SharedRegion.of(Arena.ofAuto().allocate(8))).isNull();
    assertThat(SharedRegion.of(MemorySegment.ofArray(new byte[8]))).isNull();
  }

  @Test
  void closingEndsAccessAtOnceButAHoldDelaysTheUnmapping() {
    Arena arena = SharedArena.open();
    MemorySegment segment = arena.allocate(8);
    SharedRegion region = SharedRegion.of(segment);
    assertThat(region.hold()).isTrue();

    arena.close();
    assertThatThrownBy(() -> segment.get(JAVA_BYTE, 0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> arena.allocate(8)).isInstanceOf(IllegalStateException.class);
    assertThat(region.mapping.scope().isAlive()).isTrue();

    region.release();
    assertThat(region.mapping.scope().isAlive()).isFalse();
    assertThat(region.hold()).isFalse();
  }

  @Test
  void aPeerUnmapsAnArenaOnceItIsClosed() throws Exception {
    try (MappedMemory owner = MappedMemory.open();
        MappedMemory reader = MappedMemory.open()) {
      RemotePeer peer = reader.attach(owner.address());
      long before = mappings();
      try (Arena arena = SharedArena.open()) {
        Registration word = owner.register(arena.allocateFrom(JAVA_LONG, 42), Access.READ);
        var into = new long[1];
        var get = new Transfer((_, problem) -> assertThat(problem).isNull());
        get.key = word.key();
        get.address = word.address();
        get.local = MemorySegment.ofArray(into);
        peer.get(get);
        reader.poll();
        word.release();
        assertThat(into).containsExactly(42);
        assertThat(mappings()).isEqualTo(before + 2);
      }
      reader.tidy();
      assertThat(mappings()).isEqualTo(before);
    }
  }

  @Test
  void anAbsurdSizeIsRefusedAsByAnyArena() {
    try (Arena arena = SharedArena.open()) {
      assertThatThrownBy(() -> arena.allocate(1L << 60)).isInstanceOf(OutOfMemoryError.class);
      assertThatThrownBy(() -> arena.allocate(-1)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  private static long mappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:parley"))
        .count();
  }
}
