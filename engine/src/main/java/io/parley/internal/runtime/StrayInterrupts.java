package io.parley.internal.runtime;

import io.parley.internal.layout.Layout;

/**
 * When an arena closes under a copy, JDK 25 interrupts the copying thread as well as throwing. That
 * is whichever thread drives the endpoint, and its next wait would be cancelled for nothing. Used
 * under the endpoint's lock.
 */
final class StrayInterrupts {
  private boolean wasInterrupted;
  private long faults;

  void mark() {
    wasInterrupted = Thread.currentThread().isInterrupted();
    faults = Layout.faults();
  }

  /** Clears an interrupt that has come since the mark, if a copy has met a closed arena too. */
  void dropStray() {
    if (Layout.faults() != faults && !wasInterrupted) {
      Thread.interrupted();
    }
  }
}
