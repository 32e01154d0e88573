package io.parley.internal.settings;

import io.parley.internal.net.Addresses;
import io.parley.internal.net.Network;
import java.net.InetAddress;
import java.time.Duration;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;

/** The settings for links between hosts. The addresses are empty unless they were set. */
public record NetworkSettings(
    Network.Carrier carrier,
    String bindAddress,
    String advertisedAddress,
    Addresses.PortRange ports,
    boolean tls,
    Duration timeout,
    int termBytes) {

  public NetworkSettings withTermBytes(int bytes) {
    return new NetworkSettings(carrier, bindAddress, advertisedAddress, ports, tls, timeout, bytes);
  }

  /** With what to use for the addresses that were not set. */
  public Network.Options options(
      String defaultBind,
      String defaultAdvertised,
      String secret,
      @Nullable SSLEngineProvider keys) {
    InetAddress bound =
        Addresses.resolve(bindAddress.isEmpty() ? defaultBind : bindAddress, "parley.bind-address");
    String advertised =
        !advertisedAddress.isEmpty()
            ? advertisedAddress
            : bindAddress.isEmpty() || bound.isAnyLocalAddress() ? defaultAdvertised : bindAddress;
    return new Network.Options(bound, advertised, ports, carrier, secret, keys, timeout, termBytes);
  }
}
