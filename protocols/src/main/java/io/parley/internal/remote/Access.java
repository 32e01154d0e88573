package io.parley.internal.remote;

/** What memory is registered for. */
public enum Access {
  /** This endpoint's side of its own get or put. */
  LOCAL,
  /** A peer's get. */
  READ,
  /** A peer's put, or its get. */
  WRITE
}
