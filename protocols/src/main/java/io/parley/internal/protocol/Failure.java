package io.parley.internal.protocol;

/**
 * Why an operation did not succeed.
 *
 * @param rank the rank concerned, in the operation's group, or -1
 */
public record Failure(Kind kind, int rank, String message) {
  public static final Failure CANCELLED = new Failure(Kind.CANCELLED, -1, "it was cancelled");

  /** One for each exception that users can tell apart. */
  public enum Kind {
    PEER_FAILED,
    TRUNCATED,
    TYPE_MISMATCH,
    CANCELLED,
    OTHER
  }

  public static Failure of(String message) {
    return new Failure(Kind.OTHER, -1, message);
  }
}
