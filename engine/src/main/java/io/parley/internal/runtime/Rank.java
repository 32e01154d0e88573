package io.parley.internal.runtime;

import io.parley.internal.group.Group;
import java.util.Optional;
import java.util.function.Supplier;

/** One rank of a job. Its endpoint keeps early messages until the API has made its communicator. */
public record Rank(Endpoint endpoint, Group world) {
  private static final ScopedValue<Rank> CURRENT = ScopedValue.newInstance();

  /** The rank that the calling thread has been given, if any. */
  public static Optional<Rank> current() {
    return CURRENT.isBound() ? Optional.of(CURRENT.get()) : Optional.empty();
  }

  /**
   * Makes a call in which this is the thread's rank. {@code rank.asCurrent(Parley::init)} gives the
   * communicator of an endpoint that was made elsewhere, such as in the simulator.
   */
  public <T> T asCurrent(Supplier<T> call) {
    return ScopedValue.where(CURRENT, this).call(call::get);
  }
}
