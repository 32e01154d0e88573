package io.parley;

/**
 * Ranks differed in a collective, or in its root, count, type or operator. The message names two of
 * them. It may come from a later call than the one at fault, and every collective after that one on
 * the same communicator fails too.
 */
public final class CollectiveMismatchException extends ParleyException {
  private static final long serialVersionUID = 1;

  CollectiveMismatchException(String message) {
    super(message, null);
  }
}
