package io.parley.internal.aeron;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.layout.Layout;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnnexTest {
  private static final int CAPACITY = 1024 * 1024;

  @TempDir Path directory;
  private Annex writer;
  private Annex reader;

  @BeforeEach
  void open() throws IOException {
    writer = Annex.create(directory.resolve("annex"), CAPACITY, CacheBypass.suitsThisSystem());
    reader = Annex.take(directory.resolve("annex"));
  }

  @AfterEach
  void close() {
    writer.close();
    reader.close();
  }

  @Test
  void aFullRingKeepsEveryFrameIntactOverManyLaps() {
    record Written(long position, MemorySegment payload) {}
    var random = new SplittableRandom(1);
    var unread = new ArrayDeque<Written>();
    int refusals = 0;
    for (int i = 0; i < 1000; i++) {
      var bytes = new byte[random.nextInt(1, CacheBypass.MAX_BYTES)];
      random.nextBytes(bytes);
      MemorySegment payload =
          i % 3 == 0
              ? Arena.ofAuto().allocateFrom(JAVA_BYTE, bytes)
              : MemorySegment.ofArray(bytes).asReadOnly();
      Frame frame = new Frame(FrameKind.DATA).carry(Layout.of(payload), 0, bytes.length);
      frame.offset = i % 2;
      long position;
      for (; (position = writer.placeFor(frame)) == Annex.FULL; refusals++) {
        Written oldest = unread.remove();
        assertThat(payloadAt(oldest.position).mismatch(oldest.payload)).isEqualTo(-1);
      }
      unread.add(new Written(position, payload));
      writer.write(frame, position);
    }
    assertThat(refusals).isGreaterThan(900);
  }

  @Test
  void aScatteredPayloadArrivesWholeEitherWayOfCopying() {
    var random = new SplittableRandom(2);
    var memory = new byte[2 * CacheBypass.MAX_BYTES];
    Layout blocks = Layout.of(memory).strided(0, CacheBypass.MAX_BYTES / 64, 64, 128);
    for (int i = 0; i < 200; i++) {
      random.nextBytes(memory);
      int skipped = random.nextInt(40_000);
      int bytes = CacheBypass.MAX_BYTES - skipped;
      Frame frame = new Frame(FrameKind.DATA).carry(blocks, skipped, bytes);
      long position = writer.placeFor(frame);
      writer.write(frame, position);
      assertThat(payloadAt(position).toArray(JAVA_BYTE))
          .isEqualTo(blocks.slice(skipped, bytes).toArray());
    }
  }

  @Test
  void aLongPayloadNeverLiesJustAheadOfItsSourceInThePage() {
    assumeTrue(CacheBypass.suitsThisSystem(), "only Linux on amd64 bypasses the caches");
    MemorySegment source = Arena.ofAuto().allocate(CacheBypass.MAX_BYTES + 4096, 4096);
    for (int start = 0; start < 4096; start += 8) {
      Frame frame =
          new Frame(FrameKind.DATA).carry(Layout.of(source), start, CacheBypass.MAX_BYTES);
      long position = writer.placeFor(frame);
      writer.write(frame, position);
      long address = payloadAt(position).address();
      assertThat(address % 64).isZero();
      assertThat(Math.floorMod(address - start, 4096)).isGreaterThanOrEqualTo(1024);
    }
  }

  @Test
  void aClosedArenaIsAnExceptionEitherWayOfCopying() {
    Frame frame;
    try (Arena arena = Arena.ofShared()) {
      frame = new Frame(FrameKind.DATA).carry(Layout.of(arena.allocate(40_000)), 0, 40_000);
    }
    for (int i = 0; i < 200; i++) {
      assertThatThrownBy(() -> writer.write(frame, writer.placeFor(frame)))
          .isInstanceOf(IllegalStateException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, Long.MIN_VALUE, CAPACITY - 4, 100, 1000})
  void aPositionThatWasNeverWrittenGivesAFrameWithinTheRing(long position) {
    var junk = new byte[2000];
    Arrays.fill(junk, (byte) 0x7f);
    Frame frame = new Frame(FrameKind.DATA).carry(junk);
    writer.write(frame, writer.placeFor(frame));
    var frames = new ArrayList<MemorySegment>();
    reader.read(position, (memory, offset, bytes) -> frames.add(memory.asSlice(offset, bytes)));
    assertThatThrownBy(
            () -> new Header().decode(frames.getFirst(), 0, (int) frames.getFirst().byteSize()))
        .isInstanceOf(MalformedFrameException.class);
  }

  @Test
  void theFileIsGoneOnceTheReaderHasIt() {
    assertThat(directory).isEmptyDirectory();
  }

  private MemorySegment payloadAt(long position) {
    var payloads = new ArrayList<MemorySegment>();
    reader.read(
        position,
        (memory, offset, bytes) -> {
          int header = assertDoesNotThrow(() -> new Header().decode(memory, offset, bytes));
          payloads.add(memory.asSlice(offset + header, bytes - header));
        });
    return payloads.getFirst();
  }
}
