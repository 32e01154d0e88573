package io.parley.internal.rdma.fabric;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How long to wait for a silent peer, since several providers never report a dead one.
 *
 * @param forVisitNs after this a visit fails
 */
record Patience(LongSupplier clock, long forVisitNs) {
  static final Patience USUAL = new Patience(System::nanoTime, Duration.ofSeconds(30).toNanos());

  long now() {
    return clock.getAsLong();
  }

  /** By then a visitor that still runs has given up. */
  long forVisitorNs() {
    return forVisitNs + forVisitNs / 4;
  }

  /** What a failed visit has left to collect its operations and clear its gate. */
  long forRetreatNs() {
    return forVisitNs / 30;
  }
}
