package io.parley.internal.settings;

import java.time.Duration;

/** The settings for links between hosts. The addresses are empty unless they were set. */
public record NetworkSettings(
    Settings.LinkChoice link,
    String bindAddress,
    String advertisedAddress,
    PortRange ports,
    boolean tls,
    Duration timeout,
    int termBytes) {

  public NetworkSettings withTermBytes(int bytes) {
    return new NetworkSettings(link, bindAddress, advertisedAddress, ports, tls, timeout, bytes);
  }
}
