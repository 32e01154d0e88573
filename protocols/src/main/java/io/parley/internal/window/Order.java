package io.parley.internal.window;

import io.parley.internal.link.Link;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;

/**
 * What an origin asks of a target. Each is answered once, by id. Up to {@link #INLINE_BYTES} travel
 * in the order or its answer, and more as a message with the id as its tag.
 *
 * @param position in bytes, like the length
 */
record Order(Verb verb, int id, long position, long length, int operator) {
  static final int INLINE_BYTES = Link.CONTROL_PAYLOAD_BYTES - 32;

  /** The first byte of a notice. */
  enum Verb {
    /** Answered with the segments for direct access, if any. */
    OPEN(0),
    GET(1),
    PUT(2),
    ACCUMULATE(3),
    /** An accumulate of one element, answered with what was there. */
    FETCH_AND_ACCUMULATE(4),
    /** Carries the expected element and the new one, and is answered with what was there. */
    COMPARE_AND_SWAP(5),
    LOCK(6),
    LOCK_SHARED(7),
    UNLOCK(8),
    /** The origin's side of the order with this id has failed. Has no answer of its own. */
    CANCEL(9),
    /** An answer, and its data. */
    DONE(10),
    /** An answer, and a failure. */
    FAILED(11),
    /** From a target that will answer no more, although origins may not have finished. */
    WITHDRAWN(12);

    private static final Verb[] BY_CODE = values();

    private final int code;

    Verb(int code) {
      this.code = code;
    }
  }

  static Order of(Verb verb, int id) {
    return new Order(verb, id, 0, 0, 0);
  }

  static Order decode(ByteBuffer notice) throws MalformedFrameException {
    int code = Byte.toUnsignedInt(notice.get());
    if (code >= Verb.BY_CODE.length) {
      throw new MalformedFrameException("a window has no order " + code);
    }
    return new Order(
        Verb.BY_CODE[code], notice.getInt(), notice.getLong(), notice.getLong(), notice.get());
  }

  boolean isInline() {
    return length <= INLINE_BYTES;
  }

  /** A notice that begins with this, and has room for so many bytes more. */
  ByteBuffer encode(int room) {
    return ByteBuffer.allocate(22 + room)
        .put((byte) verb.code)
        .putInt(id)
        .putLong(position)
        .putLong(length)
        .put((byte) operator);
  }

  ByteBuffer encode(byte[] data) {
    return encode(data.length).put(data);
  }
}
