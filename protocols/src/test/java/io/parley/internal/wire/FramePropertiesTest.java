package io.parley.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.constraints.IntRange;

/** Frames survive the wire. */
@PropertyDefaults(tries = 500)
class FramePropertiesTest {
  @Property
  void aFrameDecodesToWhatWasEncoded(@ForAll long seed, @ForAll @IntRange(max = 9) int at)
      throws MalformedFrameException {
    var random = new SplittableRandom(seed);
    Layout payload = payload(random);
    Frame frame = frame(random).carry(payload, 0, (int) payload.bytes());
    var wire = new byte[at + frame.bytes()];
    frame.copyTo(MemorySegment.ofArray(wire), at);

    // Headers are reused, so nothing of the last frame may remain.
    Header decoded = frame(random);
    int headerBytes = decoded.decode(MemorySegment.ofArray(wire), at, frame.bytes());

    assertThat(fields(decoded)).isEqualTo(fields(frame));
    assertThat(headerBytes)
        .isEqualTo(frame.headerBytes())
        .isBetween(Header.PREFIX_BYTES, Header.MAX_BYTES);
    assertThat(Header.frameBytes(MemorySegment.ofArray(wire), at)).isEqualTo(frame.bytes());
    assertThat(Arrays.copyOfRange(wire, at + headerBytes, wire.length))
        .isEqualTo(payload.toArray());
  }

  @Property
  void theSizeInASignatureSurvivesWhateverTheMessagesSize(
      @ForAll long callBytes, @ForAll long bytes) throws MalformedFrameException {
    var frame = new Frame(FrameKind.ANNOUNCE);
    frame.address(ElementType.BYTE, 1, 2, 3, callBytes, bytes);
    var decoded = new Header();
    decoded.decode(MemorySegment.ofArray(encode(frame)), 0, frame.bytes());
    assertThat(decoded.callBytes(bytes)).isEqualTo(callBytes);
  }

  @Example
  void anEightByteStepOfACollectiveFitsHalfACacheLine() {
    var frame = new Frame(FrameKind.EAGER).carry(new byte[8]);
    frame.address(ElementType.DOUBLE, Long.MAX_VALUE, 12_345, -1, 8, 8);
    assertThat(frame.bytes()).isEqualTo(32);
  }

  @Property
  void aFrameCutShortIsMalformed(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    byte[] whole = encode(frameWithPartOf(payload(random), random));
    byte[] cut = Arrays.copyOf(whole, random.nextInt(whole.length));
    assertThatThrownBy(() -> new Header().decode(MemorySegment.ofArray(cut), 0, cut.length))
        .isInstanceOf(MalformedFrameException.class);
  }

  @Property
  void aNegativeTagSizeOrOffsetIsMalformed(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    Frame frame = frame(random);
    switch (random.nextInt(3)) {
      case 0 -> frame.tag = ~frame.tag;
      case 1 -> frame.total = ~frame.total;
      default -> frame.offset = ~frame.offset;
    }
    byte[] wire = encode(frame);
    assertThatThrownBy(() -> new Header().decode(MemorySegment.ofArray(wire), 0, wire.length))
        .isInstanceOf(MalformedFrameException.class);
  }

  private static Frame frame(SplittableRandom random) {
    var frame = new Frame(oneOf(FrameKind.values(), random));
    frame.address(
        oneOf(ElementType.values(), random),
        word(random),
        (int) word(random) & Integer.MAX_VALUE,
        (int) word(random),
        word(random),
        0);
    frame.flags = random.nextInt(256);
    frame.total = word(random) & Long.MAX_VALUE;
    frame.offset = word(random) & Long.MAX_VALUE;
    frame.target = word(random);
    frame.origin = word(random);
    return frame;
  }

  private static Frame frameWithPartOf(Layout payload, SplittableRandom random) {
    int position = random.nextInt((int) payload.bytes() + 1);
    int length = random.nextInt((int) payload.bytes() - position + 1);
    return frame(random).carry(payload, position, length);
  }

  private static <T> T oneOf(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }

  /** Often zero, since zero words are left off the wire. */
  private static long word(SplittableRandom random) {
    return random.nextBoolean() ? 0 : random.nextLong() >> random.nextInt(64);
  }

  private static Layout payload(SplittableRandom random) {
    var memory = new byte[256];
    random.nextBytes(memory);
    return Layout.of(memory).strided(1, random.nextInt(20), 1 + random.nextInt(9), 9);
  }

  private static byte[] encode(Frame frame) {
    var wire = new byte[frame.bytes()];
    frame.copyTo(MemorySegment.ofArray(wire), 0);
    return wire;
  }

  private static List<Object> fields(Header header) {
    return List.of(
        header.kind,
        header.flags,
        header.type,
        header.context,
        header.tag,
        header.call,
        header.callBytes(0),
        header.total,
        header.offset,
        header.target,
        header.origin);
  }
}
