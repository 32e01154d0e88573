package io.parley.internal.rdma.fabric;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How long to wait for a silent peer, since several providers never report a dead one.
 *
 * @param batchNs after this a batch fails
 */
record Timeouts(LongSupplier clock, long batchNs) {
  private static final long LEAST_NS = Duration.ofSeconds(30).toNanos();

  /** What a failed batch has left to collect its operations and clear its gate. */
  static final long CLEAN_UP_NS = Duration.ofSeconds(1).toNanos();

  /** A peer that is busy, and so not counted as silent, may outlast a short peer timeout. */
  static Timeouts of(Duration peerTimeout) {
    return new Timeouts(System::nanoTime, Math.max(LEAST_NS, peerTimeout.toNanos()));
  }

  long now() {
    return clock.getAsLong();
  }

  /** By then an initiator that still runs has given up. */
  long initiatorNs() {
    return batchNs + batchNs / 4;
  }
}
