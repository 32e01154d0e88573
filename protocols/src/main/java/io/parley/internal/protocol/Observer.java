package io.parley.internal.protocol;

import org.jspecify.annotations.Nullable;

/** Watches an endpoint's sends, receives and probes. Called under the lock. */
public interface Observer {
  Observer NONE = new Observer() {};

  /** On the thread that starts it, before anything is sent. */
  default void started(PeerOperation operation) {}

  default void matched(Receive receive, long sentBytes) {}

  /** Before any waiter can know. */
  default void ended(PeerOperation operation, @Nullable Failure failure) {}
}
