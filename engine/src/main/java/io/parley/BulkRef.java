package io.parley;

import io.parley.internal.cluster.Claim;
import org.jspecify.annotations.Nullable;

/**
 * Stands for bytes that a node has on {@linkplain Parley#offer offer}. It is small, and is an actor
 * message by itself; inside a message of your own, use {@link #encode}. Whoever has it may fetch
 * those bytes, and cannot turn it into a reference to any others.
 */
public final class BulkRef {
  final Claim claim;

  BulkRef(Claim claim) {
    this.claim = claim;
  }

  /**
   * Reads what {@link #encode} wrote.
   *
   * @throws IllegalArgumentException for other text
   */
  public static BulkRef decode(String text) {
    return new BulkRef(Claim.decode(text));
  }

  /** How many bytes it stands for. */
  public long bytes() {
    return claim.bytes();
  }

  /**
   * A reference to part of these bytes. Slices can be nested 47 deep.
   *
   * @throws IllegalArgumentException if the part lies outside them
   */
  public BulkRef slice(long firstByte, long bytes) {
    return new BulkRef(claim.slice(firstByte, bytes));
  }

  /** Text that is safe in JSON and URLs. It gives access, so keep it out of logs. */
  public String encode() {
    return claim.encode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BulkRef that && claim.equals(that.claim);
  }

  @Override
  public int hashCode() {
    return claim.hashCode();
  }

  @Override
  public String toString() {
    return bytes() + " bytes at " + claim.owner().id();
  }
}
