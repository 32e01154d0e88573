package io.parley.internal.wire;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.parley.internal.layout.ElementType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * A frame's header, reused from frame to frame. On the wire it is little-endian 8-byte words: a
 * prefix, then those fields that are not zero.
 *
 * <pre>
 * bytes 0-3  length of the frame, header included
 * byte  4    kind
 * byte  5    flags
 * byte  6    element type
 * byte  7    which words follow, from bit 0: context, tag and call, callBytes, total, offset,
 *            target, origin
 * </pre>
 */
public class Header {
  public static final int WIRE_VERSION = 2;
  public static final int PREFIX_BYTES = 8;
  public static final int MAX_BYTES = 64;

  /** On {@link FrameKind#ACCEPT}: the sender may answer {@link FrameKind#DECLINE}. */
  public static final int MAY_DECLINE = 1;

  /** On {@link FrameKind#ANNOUNCE}: an eager message without credit, whose data follows. */
  public static final int DEFERRED = 1;

  /** On {@link FrameKind#EAGER}: it answers a {@link FrameKind#DEMAND}, and spends no credit. */
  public static final int DEMANDED = 1;

  /** On {@link FrameKind#ABORT}: the receiver is closing. */
  public static final int CLOSING = 1;

  private static final ValueLayout.OfLong WORD =
      JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final int CONTEXT = 1;
  private static final int TAG = 2;
  private static final int CALL_BYTES = 4;
  private static final int TOTAL = 8;
  private static final int OFFSET = 16;
  private static final int TARGET = 32;
  private static final int ORIGIN = 64;

  public FrameKind kind = FrameKind.BYE;
  public int flags;
  public ElementType type = ElementType.BYTE;
  public long context;
  public int tag;

  /** The first part of the signature of the collective that a message belongs to. */
  public int call;

  /**
   * The second part, XOR the message's size. The two are mostly equal, so this word is mostly left
   * out, and an 8-byte step fits one cache line.
   */
  private long callBytes;

  public long total;
  public long offset;

  /** The request that the frame is for. */
  public long target;

  /** The request that the frame is from. */
  public long origin;

  /** Completes the sentence "a peer ...". */
  public static String contrastVersion(int theirs) {
    return ("speaks wire version %s and this rank speaks version %s; run one release of"
            + " Parley on every rank")
        .formatted(theirs, WIRE_VERSION);
  }

  /** The length that the frame at this offset claims to have. */
  public static int frameBytes(MemorySegment memory, long at) {
    return (int) memory.get(WORD, at);
  }

  /** Starts a header of this kind, with every field zero. */
  public final void reset(FrameKind newKind) {
    kind = newKind;
    type = ElementType.BYTE;
    flags = tag = call = 0;
    context = callBytes = total = offset = target = origin = 0;
  }

  /** Sets the envelope of a message of so many bytes. Outside collectives the signature is 0. */
  public final void address(
      ElementType newType, long newContext, int newTag, int newCall, long callSize, long bytes) {
    // Storing the same reference again would still pay the collector's write barrier.
    if (type != newType) {
      type = newType;
    }
    context = newContext;
    tag = newTag;
    call = newCall;
    callBytes = newCall == 0 ? 0 : callSize ^ bytes;
  }

  /** The second part of the signature, in the envelope of a message of so many bytes. */
  public final long callBytes(long bytes) {
    return call == 0 ? 0 : callBytes ^ bytes;
  }

  public final int headerBytes() {
    return bytesOf(words());
  }

  /** Writes this header for a frame with so much payload, and returns the offset after it. */
  public final long encode(MemorySegment to, long at, int payloadBytes) {
    int words = words();
    long description = kind.code | flags << 8 | type.code() << 16 | (long) words << 24;
    to.set(WORD, at, description << 32 | (bytesOf(words) + payloadBytes));
    at = put(to, at + PREFIX_BYTES, context);
    at = put(to, at, (long) call << 32 | Integer.toUnsignedLong(tag));
    return words > (CONTEXT | TAG) ? encodeRest(to, at) : at;
  }

  /** Reads the header of a whole frame, and returns the header's length. */
  public final int decode(MemorySegment from, long at, int frameBytes)
      throws MalformedFrameException {
    long prefix = frameBytes < PREFIX_BYTES ? -1 : from.get(WORD, at);
    int words = (int) (prefix >>> 56);
    ElementType elements = ElementType.ofCode((int) (prefix >>> 48) & 0xff);
    if ((int) prefix != frameBytes
        || words >= 2 * ORIGIN
        || bytesOf(words) > frameBytes
        || elements == null) {
      throw new MalformedFrameException("a frame of " + frameBytes + " bytes has no valid header");
    }
    FrameKind decoded = FrameKind.ofCode((int) (prefix >>> 32) & 0xff);
    if (kind != decoded || type != elements) {
      kind = decoded;
      type = elements;
    }
    flags = (int) (prefix >>> 40) & 0xff;
    callBytes = total = offset = target = origin = 0;
    context = word(from, at, words, CONTEXT);
    long tagAndCall = word(from, at, words, TAG);
    tag = (int) tagAndCall;
    call = (int) (tagAndCall >>> 32);
    if (words > (CONTEXT | TAG)) {
      decodeRest(from, at, words);
    }
    if ((tag | total | offset) < 0) {
      throw new MalformedFrameException("a " + kind + " frame has a negative tag, size or offset");
    }
    return bytesOf(words);
  }

  private long encodeRest(MemorySegment to, long at) {
    at = put(to, put(to, put(to, at, callBytes), total), offset);
    return put(to, put(to, at, target), origin);
  }

  private void decodeRest(MemorySegment from, long at, int words) {
    callBytes = word(from, at, words, CALL_BYTES);
    total = word(from, at, words, TOTAL);
    offset = word(from, at, words, OFFSET);
    target = word(from, at, words, TARGET);
    origin = word(from, at, words, ORIGIN);
  }

  private int words() {
    int usual = unlessZero(context, CONTEXT) | unlessZero(tag | call, TAG);
    return (callBytes | total | offset | target | origin) == 0 ? usual : usual | wordsOfRest();
  }

  private int wordsOfRest() {
    return unlessZero(callBytes, CALL_BYTES)
        | unlessZero(total, TOTAL)
        | unlessZero(offset, OFFSET)
        | unlessZero(target, TARGET)
        | unlessZero(origin, ORIGIN);
  }

  /** Without a branch, or each new kind of frame would have the JIT compile the send path again. */
  private static int unlessZero(long value, int field) {
    return (int) ((value | -value) >> 63) & field;
  }

  private static int bytesOf(int words) {
    return PREFIX_BYTES + Long.BYTES * Integer.bitCount(words);
  }

  private static long put(MemorySegment to, long at, long value) {
    if (value == 0) {
      return at;
    }
    to.set(WORD, at, value);
    return at + Long.BYTES;
  }

  private static long word(MemorySegment from, long at, int words, int field) {
    return (words & field) == 0 ? 0 : from.get(WORD, at + bytesOf(words & (field - 1)));
  }
}
