package io.parley;

import org.jspecify.annotations.Nullable;

/** An object that has come, with its sender's rank and its tag. */
public final class Received<T> {
  private final @Nullable T value;
  private final int source;
  private final int tag;

  Received(@Nullable T value, int source, int tag) {
    this.value = value;
    this.source = source;
    this.tag = tag;
  }

  /**
   * The receiver's own copy.
   *
   * @throws IllegalStateException after a receive from {@link Communicator#NO_PEER}
   */
  public T value() {
    if (value == null) {
      throw new IllegalStateException("a receive from NO_PEER has no value; check source() first");
    }
    return value;
  }

  /** The sender's rank. */
  public int source() {
    return source;
  }

  /** The message's tag. */
  public int tag() {
    return tag;
  }

  @Override
  public String toString() {
    return value == null ? "no message" : value + " from rank " + source + " with tag " + tag;
  }
}
