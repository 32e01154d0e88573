package io.parley.internal.launcher.rank;

import io.parley.internal.util.Threads;
import java.util.LinkedHashSet;
import java.util.Set;

/** One rank's shutdown hooks, by the rules of {@link Runtime#addShutdownHook}. Thread-safe. */
final class RankHooks {
  private final Set<Thread> hooks = new LinkedHashSet<>();
  private boolean begun;

  synchronized void add(Thread hook) {
    checkNotBegun();
    if (hook.isAlive() || !hooks.add(hook)) {
      throw new IllegalArgumentException("Hook already running or registered");
    }
  }

  synchronized boolean remove(Thread hook) {
    checkNotBegun();
    return hooks.remove(hook);
  }

  /** Returns false, and starts none, if the rank had begun to shut down before. */
  synchronized boolean start() {
    if (begun) {
      return false;
    }
    begun = true;
    hooks.stream().filter(hook -> hook.getState() == Thread.State.NEW).forEach(Thread::start);
    return true;
  }

  /** After {@link #start}, from which on the set stays as it is. */
  void await() {
    hooks.forEach(Threads::joinUninterruptibly);
  }

  private void checkNotBegun() {
    if (begun) {
      throw new IllegalStateException("Shutdown in progress");
    }
  }
}
