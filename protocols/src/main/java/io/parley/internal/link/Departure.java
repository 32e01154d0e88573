package io.parley.internal.link;

/**
 * A peer is gone for good.
 *
 * @param dead false if it closed in good order
 * @param cause completes the sentence "rank 3 ..."
 */
public record Departure(int peer, boolean dead, String cause) {
  public static Departure left(int peer) {
    return new Departure(peer, false, "has closed its communicator");
  }

  public static Departure died(int peer, String cause) {
    return new Departure(peer, true, cause);
  }
}
