package io.parley.testkit.internal;

import io.parley.internal.runtime.CallSite;
import org.jspecify.annotations.Nullable;

/** Something other than a message that happened at a rank, or between it and a peer. */
record Note(Kind kind, int rank, int peer, String text, @Nullable CallSite site)
    implements Happening {
  enum Kind {
    FAULT,
    STALL,
    TIMEOUT,
    CANCEL
  }

  @Override
  public String toString() {
    return site == null ? text : text + "; " + site;
  }
}
