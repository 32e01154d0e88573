package io.parley;

/** An operation needs a rank that has died, or has closed its communicator. */
public final class PeerFailedException extends ParleyException {
  private static final long serialVersionUID = 1;

  private final int rank;

  PeerFailedException(String message, int rank) {
    super(message, null);
    this.rank = rank;
  }

  /**
   * That rank, in the communicator of the failed call; -1 for a {@link Parley#fetch}, which has
   * none.
   */
  public int rank() {
    return rank;
  }
}
