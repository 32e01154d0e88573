package io.parley.internal.net;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * A time limit for a peer. It does not count time in which this JVM was paused, or the peer is
 * known to be. It must be asked at least once a second. Thread-safe.
 */
public final class PeerTimeout {
  /** A longer gap between two calls means that this JVM was paused. */
  private static final long LONGEST_STEP_NS = 2_000_000_000;

  private final long limitNs;
  private final BooleanSupplier peerIsPaused;
  private long askedNs = System.nanoTime();
  private long spentNs;

  public PeerTimeout(Duration limit, BooleanSupplier peerIsPaused) {
    this.limitNs = limit.toNanos();
    this.peerIsPaused = peerIsPaused;
  }

  public synchronized boolean hasRunOut() {
    long stepNs = System.nanoTime() - askedNs;
    askedNs += stepNs;
    if (peerIsPaused.getAsBoolean()) {
      spentNs = 0;
    } else if (stepNs <= LONGEST_STEP_NS) {
      spentNs += stepNs;
    }
    return spentNs > limitNs;
  }
}
