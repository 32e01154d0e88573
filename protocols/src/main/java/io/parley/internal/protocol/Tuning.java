package io.parley.internal.protocol;

/**
 * The settings that the protocols read.
 *
 * @param eagerLimit the largest message sent without a handshake; -1 for none
 * @param creditBytes how much unexpected data one peer may be asked to hold
 * @param shortcut whether what completes at once may skip the mailboxes
 * @param crowded whether ranks outnumber cores, so that two seldom run at once
 */
public record Tuning(
    long eagerLimit,
    long creditBytes,
    boolean shortcut,
    int maxRequests,
    Rendezvous rendezvous,
    boolean crowded) {
  /** How a message that is not eager should move. */
  public enum Rendezvous {
    AUTO,
    GET,
    PUT,
    STREAM
  }
}
