package io.parley;

import io.parley.internal.layout.ElementType;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an operation moved or found. Immutable. Where there is no one message, as for a collective,
 * the source is {@link Communicator#NO_PEER} and the tag {@link Communicator#ANY_TAG}.
 */
public final class Status implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * Of an operation with no one message: a collective, or one with {@link Communicator#NO_PEER}.
   */
  static final Status EMPTY =
      new Status(Communicator.NO_PEER, Communicator.ANY_TAG, ElementType.BYTE, 0);

  private final int source;
  private final int tag;
  private final ElementType type;
  private final long bytes;

  Status(int source, int tag, ElementType type, long bytes) {
    this.source = source;
    this.tag = tag;
    this.type = type;
    this.bytes = bytes;
  }

  /** The sender's rank. */
  public int source() {
    return source;
  }

  /** The message's tag. */
  public int tag() {
    return tag;
  }

  /** The size in the receiving buffer's elements; for a probe or a send, in the sender's. */
  public long count() {
    return type.count(bytes);
  }

  /** As {@link #count}, in bytes. */
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Status that
        && source == that.source
        && tag == that.tag
        && count() == that.count()
        && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(source, tag, bytes);
  }

  @Override
  public String toString() {
    return source == Communicator.NO_PEER
        ? bytes == 0 ? "no message" : type.describe(bytes)
        : type.describe(bytes) + " from rank " + source + " with tag " + tag;
  }
}
