package io.parley;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A send or receive whose arguments are checked once, and which can be started again and again. */
public final class PersistentRequest {
  private final Supplier<Request> starter;
  private @Nullable Request active;

  PersistentRequest(Supplier<Request> starter) {
    this.starter = starter;
  }

  /**
   * Starts it once more. Never blocks; the buffer belongs to Parley until the request has ended.
   *
   * @throws IllegalStateException if the last start has not ended, or the communicator is closed
   */
  public synchronized Request start() {
    if (active != null && !active.isDone()) {
      throw new IllegalStateException(
          active + " is still active; await it before starting it again");
    }
    active = starter.get();
    return active;
  }
}
