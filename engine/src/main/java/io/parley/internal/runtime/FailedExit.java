package io.parley.internal.runtime;

import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Whether this process is exiting as a failure, which Java does not tell a shutdown hook. */
public final class FailedExit {
  private static volatile boolean begun;
  private static volatile boolean mainThrew;
  private static volatile boolean terminated;

  /** Held here, since a logger that nobody holds is collected with its settings. */
  private static @Nullable Logger exitLog;

  private FailedExit() {}

  public static boolean hasBegun() {
    return begun;
  }

  /**
   * For the last shutdown hook. The program's own run in good order, even after SIGTERM, unless it
   * is failing.
   */
  static void awaitHooksUnlessFailing(ShutdownHooks hooks) {
    if (!begun && !mainThrew) {
      hooks.awaitOthers();
    }
    if (mainThrew || terminated) {
      begin();
    }
  }

  public static void begin() {
    begun = true;
  }

  /**
   * From now on, notices an exception that ends the main thread, if that is the caller, and the
   * status of {@link System#exit}. The JDK logs that before it runs the hooks. Where a program
   * sends the JDK's logging elsewhere, every exit counts as one in good order.
   */
  static synchronized void watch() {
    Thread thread = Thread.currentThread();
    if (thread.getName().equals("main")) {
      Thread.UncaughtExceptionHandler usual = thread.getUncaughtExceptionHandler();
      thread.setUncaughtExceptionHandler(
          (ended, thrown) -> {
            usual.uncaughtException(ended, thrown);
            // Not at once, since other threads may go on, and close in good order.
            mainThrew = true;
          });
    }
    if (exitLog == null) {
      exitLog = Logger.getLogger(Runtime.class.getName());
      boolean shown = exitLog.isLoggable(Level.FINE);
      exitLog.setLevel(Level.FINE);
      exitLog.setFilter(
          entry -> {
            note(entry);
            return shown;
          });
    }
  }

  private static void note(LogRecord entry) {
    String message = String.valueOf(entry.getMessage());
    if (message.matches(".*exit.* status: 143")) {
      terminated = true;
    } else if (message.matches(".*exit.* status: -?[1-9]\\d*")) {
      begin();
    }
  }
}
