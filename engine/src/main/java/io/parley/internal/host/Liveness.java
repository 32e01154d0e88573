package io.parley.internal.host;

import java.time.Duration;

/**
 * The signs of life of a process on this host: its heartbeat, and failing that its use of the
 * processor. A collection stops every Java thread, the one that beats too, and some collectors keep
 * them stopped until another thread's long loop has ended. One thread looks; any may ask.
 */
final class Liveness {
  /** A longer gap between looks means that the watcher was stopped, so no more of it counts. */
  private static final long LONGEST_STEP_NS = 300_000_000;

  /** A heartbeat that is this late has stopped. */
  private static final long LATE_NS = 300_000_000;

  /**
   * A process is busy if it uses this much processor time within {@link #WINDOW_NS}. The timers of
   * a JVM whose threads are all blocked use less, so such a JVM still falls silent.
   */
  private static final long BUSY_NS = 30_000_000;

  private static final long WINDOW_NS = 5_000_000_000L;
  private static final long UNKNOWN = -1;

  private long lastHeartbeat;
  private long lastLookNs = System.nanoTime();
  private volatile long sinceHeartbeatNs;
  private long silentNs;
  private long windowNs;
  private long usedBeforeWindowNs = UNKNOWN;

  /** To be called about ten times a second. */
  void look(long nowNs, long heartbeat, long pid) {
    long stepNs = Math.clamp(nowNs - lastLookNs, 0, LONGEST_STEP_NS);
    lastLookNs = nowNs;
    if (heartbeat != lastHeartbeat) {
      lastHeartbeat = heartbeat;
      sinceHeartbeatNs = 0;
      silentNs = 0;
      usedBeforeWindowNs = UNKNOWN;
      return;
    }
    long sinceNs = sinceHeartbeatNs + stepNs;
    sinceHeartbeatNs = sinceNs;
    silentNs += stepNs;
    windowNs += stepNs;
    if (hasStoppedBeating()) {
      long usedNs = processorTimeNs(pid);
      boolean busy = usedBeforeWindowNs != UNKNOWN && usedNs - usedBeforeWindowNs >= BUSY_NS;
      if (busy) {
        silentNs = 0;
      }
      if (busy || usedBeforeWindowNs == UNKNOWN || windowNs > WINDOW_NS) {
        usedBeforeWindowNs = usedNs;
        windowNs = 0;
      }
    }
  }

  boolean hasStoppedBeating() {
    return sinceHeartbeatNs >= LATE_NS;
  }

  /** How long it has shown neither sign of life. Only for the thread that calls {@link #look}. */
  long silentNs() {
    return silentNs;
  }

  private static long processorTimeNs(long pid) {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().totalCpuDuration())
        .map(Duration::toNanos)
        .orElse(UNKNOWN);
  }
}
