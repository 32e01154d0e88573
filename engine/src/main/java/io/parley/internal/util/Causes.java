package io.parley.internal.util;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Searches the chain of an exception's causes. */
public final class Causes {
  private Causes() {}

  /** Whether the exception or any of its causes has that type. */
  public static boolean include(Throwable thrown, Class<? extends Throwable> type) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
      if (type.isInstance(cause)) {
        return true;
      }
    }
    return false;
  }
}
