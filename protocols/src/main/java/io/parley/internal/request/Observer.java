package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import org.jspecify.annotations.Nullable;

/**
 * Is told what an endpoint does, under its lock: for logs, traces and the simulator's checks. An
 * observer never changes the path that a message takes.
 */
public interface Observer {
  default void connected(int peer) {}

  default void departed(Departure departure) {}

  /** A send was written as one frame by the call that started it. Nothing more is told of it. */
  default void sentAtOnce(
      Group group, long context, int rank, int tag, Layout data, ElementType type) {}

  /** Any other send, receive or probe. A receive that has ended may be started again. */
  default void started(PeerOperation operation) {}

  /** A send or receive could not be finished at once, and may take several frames. */
  default void transferring(PeerOperation request) {}

  /**
   * A receive or a claiming probe has taken a message, and now holds its peer and tag.
   *
   * @param claim stands for the message, alike in a claiming probe and its later receive; else null
   * @param sendId as {@link Send#announcedId}
   */
  default void matched(Expectation consumer, @Nullable Object claim, long sendId) {}

  /** Its cancellation was asked for before it had ended. */
  default void cancelling(PeerOperation operation) {}

  /** Before any waiter can know. */
  default void ended(PeerOperation operation, @Nullable Failure failure) {}

  /** Before its first step. */
  default void startedCollective(Operation collective) {}

  /** Ranks were found to differ in a collective, though this rank's call may have returned. */
  default void mismatched(Failure mismatch) {}

  /** A call has failed with a mismatch. */
  default void mismatchReported() {}

  /** Messages in this context may go unreceived from now on. */
  default void abandoned(long context) {}

  /** The endpoint has closed. */
  default void closed() {}
}
