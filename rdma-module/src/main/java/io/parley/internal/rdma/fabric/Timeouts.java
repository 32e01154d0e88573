package io.parley.internal.rdma.fabric;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How long to wait for a silent peer, since several providers never report a dead one.
 *
 * @param batchNs after this a batch fails
 */
record Timeouts(LongSupplier clock, long batchNs) {
  static final Timeouts USUAL = new Timeouts(System::nanoTime, Duration.ofSeconds(30).toNanos());

  long now() {
    return clock.getAsLong();
  }

  /** By then an initiator that still runs has given up. */
  long initiatorNs() {
    return batchNs + batchNs / 4;
  }

  /** What a failed batch has left to collect its operations and clear its gate. */
  long cleanUpNs() {
    return batchNs / 30;
  }
}
