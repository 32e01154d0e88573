package io.parley.internal.wire;

import io.parley.internal.layout.Copy;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A frame on its way out: a header, and a range of a layout that is copied only into the link. */
public final class Frame extends Header {
  /**
   * Whether a link may send the payload from memory that can be closed meanwhile. Its sender then
   * finishes the frame with zeros, and fails the message before its receiver could believe them.
   */
  public boolean mayBePadded;

  private Layout payload = Layout.EMPTY;
  private long payloadPosition;
  private int payloadBytes;

  public Frame(FrameKind kind) {
    this.kind = kind;
  }

  /** Sets the payload. */
  public Frame carry(Layout layout, long position, int length) {
    payload = layout;
    payloadPosition = position;
    payloadBytes = length;
    return this;
  }

  public Frame carry(byte[] bytes) {
    return carry(Layout.of(bytes), 0, bytes.length);
  }

  /** Replaces the payload by a private copy, so that its owner may have the memory back. */
  public void detach() {
    carry(payload.slice(payloadPosition, payloadBytes).toArray());
  }

  public int payloadBytes() {
    return payloadBytes;
  }

  /** The payload, if it is one run of memory. */
  public @Nullable MemorySegment contiguousPayload() {
    return payload.asSegment(payloadPosition, payloadBytes);
  }

  public int bytes() {
    return headerBytes() + payloadBytes;
  }

  /** Writes the whole frame. */
  public void copyTo(MemorySegment to, long at) {
    payload.pack(payloadPosition, payloadBytes, to, encode(to, at, payloadBytes));
  }

  /** Writes {@code length} bytes of the frame, after its first {@code skip}. */
  public void copyPartTo(int skip, int length, MemorySegment to, long at) {
    int headerBytes = headerBytes();
    int fromHeader = Math.clamp(headerBytes - (long) skip, 0, length);
    if (fromHeader > 0) {
      MemorySegment header = MemorySegment.ofArray(new byte[headerBytes]);
      encode(header, 0, payloadBytes);
      Copy.bytes(header, skip, to, at, fromHeader);
    }
    if (length > fromHeader) {
      long position = payloadPosition + skip + fromHeader - headerBytes;
      payload.pack(position, length - fromHeader, to, at + fromHeader);
    }
  }
}
