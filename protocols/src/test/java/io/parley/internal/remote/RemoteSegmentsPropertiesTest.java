package io.parley.internal.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.link.Link;
import io.parley.internal.remote.RemoteSegments.Segment;
import io.parley.internal.wire.Backend;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

/** A segment list decodes if, and only if, it holds exactly the bytes that its frame announces. */
@PropertyDefaults(tries = 200)
class RemoteSegmentsPropertiesTest {
  @Provide
  Arbitrary<RemoteSegments> lists() {
    Arbitrary<Segment> segment =
        Combinators.combine(
                Arbitraries.longs(), Arbitraries.longs(), Arbitraries.longs().between(1, 1L << 50))
            .as(Segment::new);
    return Combinators.combine(
            Arbitraries.of(Backend.class),
            segment.list().ofMinSize(1).ofMaxSize(RemoteSegments.MAX_SEGMENTS))
        .as(RemoteSegments::new)
        .withoutEdgeCases();
  }

  @Property
  void aListFitsAControlFrameAndSurvivesIt(@ForAll("lists") RemoteSegments list)
      throws MalformedFrameException {
    byte[] encoded = list.encode();
    assertThat(encoded).hasSizeLessThanOrEqualTo(Link.CONTROL_PAYLOAD_BYTES);
    assertThat(RemoteSegments.decode(MemorySegment.ofArray(encoded), total(list))).isEqualTo(list);
  }

  @Property
  void anotherTotalIsMalformed(@ForAll("lists") RemoteSegments list, @ForAll long error) {
    Assume.that(error != 0);
    assertMalformed(list.encode(), total(list) + error);
  }

  @Property
  void aListCutShortIsMalformed(
      @ForAll("lists") RemoteSegments list, @ForAll @IntRange(max = 2000) int cut) {
    byte[] encoded = list.encode();
    assertMalformed(Arrays.copyOf(encoded, cut % encoded.length), total(list));
  }

  @Property
  void anEmptyOrNegativeSegmentIsMalformedThoughTheSumFits(
      @ForAll("lists") RemoteSegments list,
      @ForAll @LongRange(min = Long.MIN_VALUE, max = 0) long bytes,
      @ForAll @IntRange(max = 100) int place) {
    var segments = new ArrayList<>(list.segments());
    segments.set(place % segments.size(), new Segment(1, 1, bytes));
    var spoilt = new RemoteSegments(list.backend(), segments);
    assertMalformed(spoilt.encode(), total(spoilt));
  }

  @Example
  void sizesThatWrapAroundAreMalformed() {
    var huge = new Segment(1, 1, Long.MAX_VALUE);
    assertMalformed(
        new RemoteSegments(Backend.CMA, List.of(huge, huge, new Segment(1, 1, 12))).encode(), 10);
  }

  @Example
  void tooManySegmentsAreMalformed() {
    int count = RemoteSegments.MAX_SEGMENTS + 1;
    assertMalformed(
        new RemoteSegments(Backend.CMA, Collections.nCopies(count, new Segment(1, 1, 1))).encode(),
        count);
  }

  @Example
  void anUnknownBackEndIsMalformed() {
    byte[] encoded = new RemoteSegments(Backend.CMA, List.of(new Segment(1, 1, 1))).encode();
    encoded[0] = -1;
    assertMalformed(encoded, 1);
  }

  private static long total(RemoteSegments list) {
    return list.segments().stream().mapToLong(Segment::bytes).sum();
  }

  private static void assertMalformed(byte[] encoded, long expectedBytes) {
    assertThatThrownBy(() -> RemoteSegments.decode(MemorySegment.ofArray(encoded), expectedBytes))
        .isInstanceOf(MalformedFrameException.class);
  }
}
