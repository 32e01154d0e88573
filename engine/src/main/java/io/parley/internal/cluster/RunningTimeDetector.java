package io.parley.internal.cluster;

import com.typesafe.config.Config;
import io.parley.internal.net.PeerTimeout;
import java.time.Duration;
import org.apache.pekko.event.EventStream;
import org.apache.pekko.remote.FailureDetector;
import org.jspecify.annotations.Nullable;

/**
 * Pekko's failure detector for the ranks of a job, which counts only the time in which this JVM
 * ran. With Pekko's own, a rank that wakes from a pause tells the cluster that its peers are
 * unreachable, and cannot take that back if it is paused again.
 */
public final class RunningTimeDetector implements FailureDetector {
  private final Duration limit;
  private volatile @Nullable PeerTimeout silence;

  /** Pekko calls this by reflection. */
  public RunningTimeDetector(Config config, EventStream events) {
    this.limit =
        config
            .getDuration("heartbeat-interval")
            .plus(config.getDuration("acceptable-heartbeat-pause"));
  }

  @Override
  public boolean isAvailable() {
    PeerTimeout current = silence;
    return current == null || !current.hasRunOut();
  }

  @Override
  public boolean isMonitoring() {
    return silence != null;
  }

  @Override
  public void heartbeat() {
    silence = new PeerTimeout(limit, () -> false);
  }
}
