package io.parley.internal.remote;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.link.Link;
import io.parley.internal.wire.Backend;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * A peer's registered segments, as they travel in a frame: the back end's code in one byte, then
 * key, address and length of each, as little-endian longs.
 */
public record RemoteSegments(Backend backend, List<Segment> segments) {
  private static final int SEGMENT_BYTES = 3 * Long.BYTES;

  /** As many as fit in one frame of any link. */
  public static final int MAX_SEGMENTS = (Link.CONTROL_PAYLOAD_BYTES - 1) / SEGMENT_BYTES;

  /** One of them. */
  public record Segment(long key, long address, long bytes) {}

  /** Reads a list that must hold exactly so many bytes. */
  public static RemoteSegments decode(MemorySegment encoded, long expectedBytes)
      throws MalformedFrameException {
    long count = encoded.byteSize() / SEGMENT_BYTES;
    if (encoded.byteSize() % SEGMENT_BYTES != 1 || count > MAX_SEGMENTS) {
      throw new MalformedFrameException("a segment list of " + encoded.byteSize() + " bytes");
    }
    ByteBuffer in = ByteBuffer.wrap(encoded.toArray(JAVA_BYTE)).order(ByteOrder.LITTLE_ENDIAN);
    Backend backend = Backend.ofCode(in.get());
    var segments = new ArrayList<Segment>((int) count);
    long missing = expectedBytes;
    while (in.hasRemaining() && missing > 0) {
      var segment = new Segment(in.getLong(), in.getLong(), in.getLong());
      missing = segment.bytes > 0 ? missing - segment.bytes : -1;
      segments.add(segment);
    }
    if (missing != 0 || in.hasRemaining()) {
      throw new MalformedFrameException("a segment list does not hold " + expectedBytes + " bytes");
    }
    return new RemoteSegments(backend, segments);
  }

  public byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(1 + segments.size() * SEGMENT_BYTES);
    out.order(ByteOrder.LITTLE_ENDIAN).put((byte) backend.code);
    for (Segment segment : segments) {
      out.putLong(segment.key).putLong(segment.address).putLong(segment.bytes);
    }
    return out.array();
  }
}
