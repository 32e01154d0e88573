package io.parley.testkit.internal;

import io.parley.internal.request.Operation;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread of a simulated rank: its program, or a callback. It runs only while it has the baton.
 */
final class Strand {
  /** Unwinds a strand whose rank was killed, or whose run is over. */
  static final class Stopped extends Error {
    private static final long serialVersionUID = 1;

    Stopped() {
      super("the simulation stopped this rank", null, false, false);
    }
  }

  final SimDriver rank;
  final Thread thread;

  /** What it waits for; null while it runs, or is due to. */
  @Nullable BooleanSupplier condition;

  /** The operation behind the condition, if there is one. */
  @Nullable Operation awaited;

  @Nullable Timeout timer;

  Strand(SimDriver rank, String name, Consumer<Strand> body) {
    this.rank = rank;
    this.thread = Thread.ofVirtual().name(name).unstarted(() -> body.accept(this));
  }
}
