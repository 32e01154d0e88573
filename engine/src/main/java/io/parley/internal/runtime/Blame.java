package io.parley.internal.runtime;

import io.parley.CancelledException;
import io.parley.PeerFailedException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * Tells the cause of a job's failure from its effects. A rank that throws closes things on its way
 * out, so the peers that fail for that may be the first to end.
 */
public final class Blame {
  private Blame() {}

  /** Whether it was thrown because another rank had gone. */
  public static boolean lostPeer(Throwable thrown) {
    return hasCause(thrown, PeerFailedException.class);
  }

  /** Whether it was thrown because the rank was told to stop. */
  static boolean wasStopped(Throwable thrown) {
    return hasCause(thrown, InterruptedException.class)
        || hasCause(thrown, CancelledException.class);
  }

  private static boolean hasCause(Throwable thrown, Class<? extends Throwable> type) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return true;
      }
    }
    return false;
  }
}
