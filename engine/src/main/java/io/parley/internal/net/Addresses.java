package io.parley.internal.net;

import static java.util.Objects.requireNonNull;

import io.parley.internal.settings.PortRange;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import org.agrona.CloseHelper;

/** Chooses and binds this host's addresses. */
public final class Addresses {
  private static final int ETHERNET_MTU = 1500;
  private static final int BACKLOG = 1024;
  private static final int TRIES_FOR_ANY_PORT = 32;

  /** One port number, taken for both protocols. */
  public record Port(ServerSocketChannel tcp, DatagramChannel udp) implements AutoCloseable {
    public int number() {
      return tcp.socket().getLocalPort();
    }

    @Override
    public void close() {
      CloseHelper.quietCloseAll(tcp, udp);
    }
  }

  private Addresses() {}

  /**
   * The address from which this host would reach another. That is the one which the other can reach
   * too, unlike a container bridge's. Nothing is sent.
   */
  public static InetAddress facing(InetAddress other) throws IOException {
    try (var probe = new DatagramSocket()) {
      probe.connect(new InetSocketAddress(other, 9));
      return probe.getLocalAddress();
    }
  }

  /** Throws {@link IllegalArgumentException}, naming the setting. */
  public static InetAddress resolve(String host, String setting) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException unknown) {
      throw new IllegalArgumentException(
          setting + " is \"" + host + "\", which is no known host or address", unknown);
    }
  }

  /** Binds the first free port of the range. */
  public static Port bind(InetAddress address, PortRange range) throws IOException {
    IOException last = null;
    int tries = range.first() == 0 ? TRIES_FOR_ANY_PORT : range.last() - range.first() + 1;
    for (int i = 0; i < tries; i++) {
      ProtocolFamily family =
          address instanceof Inet4Address
              ? StandardProtocolFamily.INET
              : StandardProtocolFamily.INET6;
      var port = new Port(ServerSocketChannel.open(family), DatagramChannel.open(family));
      try {
        // UDP first: whoever holds a number's UDP port has claimed its TCP port too.
        port.udp.bind(new InetSocketAddress(address, range.first() == 0 ? 0 : range.first() + i));
        port.tcp.bind(port.udp.getLocalAddress(), BACKLOG);
        return port;
      } catch (IOException taken) {
        port.close();
        last = taken;
      }
    }
    throw new IOException(
        "cannot listen on %s%s (%s); see parley.bind-address and parley.port-range"
            .formatted(
                address.getHostAddress(),
                range.first() == 0 ? "" : ", ports " + range.first() + " to " + range.last(),
                requireNonNull(last).getMessage()),
        last);
  }

  static int mtuAt(InetAddress local) throws SocketException {
    NetworkInterface device =
        NetworkInterface.getByInetAddress(
            local.isLoopbackAddress() ? InetAddress.getLoopbackAddress() : local);
    return device == null ? ETHERNET_MTU : device.getMTU();
  }
}
