package io.parley.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A frame on its way out: a header, and a range of a layout that is copied only into the link. */
public final class Frame extends Header {
  private static final int MAX_CAUSE_CHARS = 256;

  private @Nullable Layout payload;
  private long payloadPosition;
  private int payloadBytes;

  public Frame(FrameKind kind) {
    this.kind = kind;
  }

  /** A frame from one request to another. Either may be 0. */
  public Frame(FrameKind kind, long target, long origin) {
    this.kind = kind;
    this.target = target;
    this.origin = origin;
  }

  public static Frame abort(long target, long origin, String why) {
    String cause = why.substring(0, Math.min(why.length(), MAX_CAUSE_CHARS));
    return new Frame(FrameKind.ABORT, target, origin).carry(cause.getBytes(UTF_8));
  }

  /** Sets the payload. */
  public Frame carry(@Nullable Layout layout, long position, int length) {
    payload = layout;
    payloadPosition = position;
    payloadBytes = length;
    return this;
  }

  public Frame carry(byte[] bytes) {
    return carry(Layout.of(bytes), 0, bytes.length);
  }

  /**
   * Whether its receiver believes the payload only once a later frame confirms it. A link may then
   * begin to send it before it has read all of it.
   */
  public boolean isProvisional() {
    return kind == FrameKind.DATA;
  }

  public int payloadBytes() {
    return payloadBytes;
  }

  /** The payload, if it is one run of memory. */
  public @Nullable MemorySegment contiguousPayload() {
    return payload == null ? null : payload.asSegment(payloadPosition, payloadBytes);
  }

  public int bytes() {
    return headerBytes() + payloadBytes;
  }

  /** Writes the whole frame. */
  public void copyTo(MemorySegment to, long at) {
    copyPayloadTo(to, encode(to, at, payloadBytes));
  }

  public void copyPayloadTo(MemorySegment to, long at) {
    if (payload != null) {
      payload.pack(payloadPosition, payloadBytes, to, at);
    }
  }
}
