package io.parley.internal.engine;

/** Waits that an interrupt must not cut short. The interrupt is kept for the caller. */
public final class Threads {
  private Threads() {}

  public static void joinUninterruptibly(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
