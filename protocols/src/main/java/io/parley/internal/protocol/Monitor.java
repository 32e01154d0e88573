package io.parley.internal.protocol;

import io.parley.internal.link.Departure;

/** Hears of an endpoint's rarer events, none on a small message's path. Called under the lock. */
public interface Monitor {
  Monitor NONE = new Monitor() {};

  default void connected(int peer) {}

  default void departed(Departure departure) {}

  /** A send or receive could not be finished at once, and may take several frames. */
  default void transferring(PeerOperation request) {}
}
