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

  /** How an endpoint that has been evicted sees the peer at the broken link's other end. */
  public static Departure lostThrough(Departure ownEviction, int peer) {
    return died(peer, "is out of reach, since this rank " + ownEviction.cause);
  }
}
