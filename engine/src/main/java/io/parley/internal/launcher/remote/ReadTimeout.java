package io.parley.internal.launcher.remote;

import io.parley.internal.util.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Notices that a reader has been kept waiting for too long. */
final class ReadTimeout {
  private final AtomicInteger silentBeats = new AtomicInteger();
  private volatile boolean listening;

  /** Counts its own wake-ups, so that time in which this process was stopped does not count. */
  ReadTimeout(Duration limit, Runnable onSilence) {
    long beats = limit.dividedBy(AgentProtocol.HEARTBEAT_INTERVAL) + 2;
    Threads.daemon(
        "parley-silence",
        () -> {
          while (!listening || silentBeats.incrementAndGet() <= beats) {
            LockSupport.parkNanos(AgentProtocol.HEARTBEAT_INTERVAL.toNanos());
          }
          onSilence.run();
        });
  }

  /** The kind of the next message, or -1 at the end. */
  int awaitMessage(InputStream in) throws IOException {
    silentBeats.set(0);
    listening = true;
    try {
      return in.read();
    } finally {
      listening = false;
    }
  }
}
