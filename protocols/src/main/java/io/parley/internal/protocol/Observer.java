package io.parley.internal.protocol;

import org.jspecify.annotations.Nullable;

/** Watches an endpoint's sends, receives and probes. Called under the lock. */
public interface Observer {
  Observer NONE = new Observer() {};

  /** On the thread that starts it, before anything is sent. */
  default void started(PeerOperation operation) {}

  /**
   * A receive or a claiming probe has taken a message, and now holds its peer and tag.
   *
   * @param claim stands for the message, alike in a claiming probe and its later receive; else null
   * @param sendId as {@link Send#announcedId}
   */
  default void matched(Expectation consumer, @Nullable Object claim, long sendId) {}

  /** Its cancellation was asked for before it had ended. */
  default void cancelling(PeerOperation operation) {}

  /** Messages in this context of Parley's own may go unreceived from now on. */
  default void abandoned(long context) {}

  /** Ranks were found to differ in a collective, though this rank's call may have returned. */
  default void mismatched(Failure mismatch) {}

  /** A call has failed with a mismatch. */
  default void mismatchReported() {}

  /** Before its first step. */
  default void startedCollective(Operation collective) {}

  /** The endpoint has closed. */
  default void closed() {}

  /** Before any waiter can know. */
  default void ended(PeerOperation operation, @Nullable Failure failure) {}
}
