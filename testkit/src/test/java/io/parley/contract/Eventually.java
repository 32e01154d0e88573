package io.parley.contract;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Repeats a step that never blocks until it reports success. */
final class Eventually {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private Eventually() {}

  static void until(String goal, Callable<Boolean> step) throws Exception {
    long start = System.nanoTime();
    while (!step.call()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new AssertionError("gave up waiting until " + goal);
      }
    }
  }
}
