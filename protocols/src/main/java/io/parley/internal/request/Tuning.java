package io.parley.internal.request;

/**
 * The settings that the protocols read.
 *
 * @param eagerLimit the largest message sent without a handshake; -1 for none
 * @param mappedEagerLimit a further limit, for memory that the peer can map
 * @param creditBytes how much unexpected data one peer may be asked to hold
 * @param shortcut whether what completes at once may skip the mailboxes
 * @param crowded whether ranks outnumber cores, so that two seldom run at once
 */
public record Tuning(
    long eagerLimit,
    long mappedEagerLimit,
    long creditBytes,
    boolean shortcut,
    int maxRequests,
    Rendezvous rendezvous,
    boolean crowded,
    Collectives collectives) {
  /** Which of a collective's algorithms to take. */
  public enum Algorithms {
    AUTO,
    SHORT,
    LONG
  }

  /**
   * The settings of collectives, which must be alike on every rank.
   *
   * @param segmentBytes long reductions and exchanges go this much at a time
   * @param patienceNs how long a rank waits before it tells its peers what it called
   */
  public record Collectives(Algorithms algorithms, long segmentBytes, long patienceNs) {
    public static Collectives using(Algorithms algorithms) {
      return new Collectives(algorithms, 1 << 20, 100_000_000);
    }
  }

  /** How a message that is not eager should move. */
  public enum Rendezvous {
    AUTO,
    GET,
    PUT,
    STREAM
  }
}
