package io.parley;

import com.fasterxml.jackson.annotation.JsonValue;
import io.parley.internal.cluster.Capability;
import org.jspecify.annotations.Nullable;

/**
 * Stands for bytes that a node has on {@linkplain Parley#offer offer}. It is small, and is an actor
 * message by itself or a field under Jackson; for another serializer, use {@link #encode}. Whoever
 * has it may fetch those bytes, and cannot turn it into a reference to any others.
 */
public final class BulkRef {
  final Capability capability;

  BulkRef(Capability capability) {
    this.capability = capability;
  }

  /** Jackson finds this constructor by itself. */
  BulkRef(String text) {
    this(Capability.decode(text));
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws IllegalArgumentException for other text
   */
  public static BulkRef decode(String text) {
    return new BulkRef(text);
  }

  /** How many bytes it stands for. */
  public long bytes() {
    return capability.bytes();
  }

  /**
   * A reference to part of these bytes. Slices can be nested 47 deep.
   *
   * @throws IllegalArgumentException if the part lies outside them
   */
  public BulkRef slice(long firstByte, long bytes) {
    return new BulkRef(capability.slice(firstByte, bytes));
  }

  /** Text that is safe in JSON and URLs. It gives access, so keep it out of logs. */
  @JsonValue
  public String encode() {
    return capability.encode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BulkRef that && capability.equals(that.capability);
  }

  @Override
  public int hashCode() {
    return capability.hashCode();
  }

  @Override
  public String toString() {
    return bytes() + " bytes at " + capability.owner().id();
  }
}
