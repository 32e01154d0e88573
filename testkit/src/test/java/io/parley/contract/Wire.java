package io.parley.contract;

import io.parley.internal.net.JobKeys;
import io.parley.internal.net.Network;
import io.parley.internal.settings.PortRange;
import io.parley.internal.settings.Settings;
import java.net.InetAddress;
import java.time.Duration;

/** The kinds of link between hosts. */
enum Wire {
  UDP,
  TCP,
  TLS,
  TLS_OVER_UDP;

  static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  static final String SECRET = "what the ranks of this job know";

  /** Longer than any test may run, so that a failure never comes from giving up. */
  static final Duration FOREVER = Duration.ofHours(1);

  /** Small, so that the tests go round the log many times. */
  private static final int TERM_BYTES = 64 * 1024;

  Network.Options options() {
    return options(SECRET, "", FOREVER);
  }

  Network.Options options(String secret, String ports, Duration timeout) {
    return new Network.Options(
        LOOPBACK,
        LOOPBACK.getHostAddress(),
        0,
        PortRange.parse(ports),
        this == UDP || this == TLS_OVER_UDP ? Settings.LinkChoice.UDP : Settings.LinkChoice.TCP,
        secret,
        this == TLS || this == TLS_OVER_UDP ? new JobKeys(secret) : null,
        timeout,
        TERM_BYTES);
  }
}
