package io.parley.internal.net;

import io.parley.internal.aeron.UdpNode;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.settings.PortRange;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Hmac;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SelectableChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's links to other hosts. It listens on one port of one address. One thread at a time.
 */
public final class Network implements AutoCloseable {
  /**
   * How to listen and connect.
   *
   * @param advertisedPort 0 for the one that is bound
   * @param secret what all ranks of a job know, or nothing
   * @param tls if not null, every link is encrypted
   * @param timeout how long to try to reach a peer
   */
  public record Options(
      InetAddress bindAddress,
      String advertisedHost,
      int advertisedPort,
      PortRange ports,
      Settings.LinkChoice link,
      String secret,
      @Nullable SSLEngineProvider tls,
      Duration timeout,
      int termBytes) {
    /** With what to use for the addresses that were not set. */
    public static Options of(
        Settings settings,
        int termBytes,
        String defaultBind,
        String defaultAdvertised,
        String secret,
        @Nullable SSLEngineProvider keys) {
      String bind = settings.bindAddress;
      InetAddress bound =
          Addresses.resolve(bind.isEmpty() ? defaultBind : bind, "parley.bind-address");
      String advertised = settings.advertisedAddress;
      if (advertised.isEmpty()) {
        advertised = bind.isEmpty() || bound.isAnyLocalAddress() ? defaultAdvertised : bind;
      }
      return new Options(
          bound,
          advertised,
          settings.advertisedPort,
          settings.ports,
          settings.link,
          secret,
          keys,
          settings.peerTimeout,
          termBytes);
    }

    @Override
    public String toString() {
      return link + " at " + bindAddress;
    }
  }

  private final Options options;
  private final Supplier<Path> udpDirectory;
  private final Addresses.Port port;
  private final ListenAddress listenAddress;
  private final SocketDoorbell doorbell;
  private final Connector connector;
  private final List<NetworkLink> links = new ArrayList<>();
  private @Nullable UdpNode udp;
  private boolean written;

  /** {@code udpDirectory} is asked at the first UDP link, for a path that its driver may create. */
  public Network(Options options, int id, Supplier<Path> udpDirectory, Doorbell bell) {
    this.options = options;
    this.udpDirectory = udpDirectory;
    try {
      this.port = Addresses.bind(options.bindAddress, options.ports);
      this.doorbell = new SocketDoorbell(bell, this::sockets);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure.getMessage(), failure);
    }
    this.listenAddress =
        new ListenAddress(
            options.advertisedHost,
            options.advertisedPort == 0 ? port.number() : options.advertisedPort,
            Hmac.newKey(),
            options.tls != null);
    this.connector = new Connector(options, id, listenAddress, port.tcp(), bell);
  }

  public String bindAddress() {
    return options.bindAddress.getHostAddress();
  }

  /** Any thread may ask. */
  public ListenAddress listenAddress() {
    return listenAddress;
  }

  /** The endpoint's doorbell, which its sockets now ring too. */
  public Doorbell doorbell() {
    return doorbell;
  }

  /**
   * Both functions are asked on other threads too.
   *
   * @param theirs empty until the peer listens
   * @param isPaused whether the peer is known to be unable to answer for now
   */
  public Link connect(
      LinkIds ids, Callable<Optional<ListenAddress>> theirs, BooleanSupplier isPaused) {
    var link =
        new NetworkLink(
            this,
            ids.theirs(),
            connector.connectionTo(ids, theirs, isPaused),
            () -> new PeerTimeout(options.timeout, isPaused));
    links.add(link);
    return link;
  }

  public boolean isLinkedTo(int peer) {
    return links.stream().anyMatch(link -> link.peer == peer);
  }

  /** Drops what is left of a peer that has gone, and to which no link is open. */
  public void release(int peer) {
    connector.forget(peer);
  }

  /** Whether {@link #push} may have something to do. */
  public boolean holdsBytes() {
    return written;
  }

  /** Sends what the links have collected, as far as their sockets take it. */
  public void push() {
    written = false;
    for (int i = 0; i < links.size(); i++) {
      NetworkLink link = links.get(i);
      if (link.holdsBytes()) {
        link.push();
        written |= link.holdsBytes();
      }
    }
  }

  /** Does periodic work, and reports the ids of peers that have connected. */
  public void service(IntConsumer arrived) {
    links.forEach(NetworkLink::service);
    if (udp != null) {
      udp.service();
    }
    for (Integer peer; (peer = connector.pollArrival()) != null; ) {
      arrived.accept(peer);
    }
  }

  @Override
  public void close() {
    List.copyOf(links).forEach(NetworkLink::close);
    CloseHelper.closeAll(connector, doorbell, port, udp);
  }

  void noteWrite() {
    written = true;
  }

  void forget(NetworkLink link) {
    links.remove(link);
  }

  UdpNode udp() throws LinkException {
    if (udp == null) {
      try {
        udp =
            new UdpNode(
                new InetSocketAddress(options.bindAddress, port.number()),
                udpDirectory.get(),
                options.termBytes);
      } catch (RuntimeException failure) {
        throw new LinkException("this rank cannot start an Aeron driver for UDP", failure);
      }
      CloseHelper.quietClose(port.udp());
    }
    return udp;
  }

  private List<SelectableChannel> sockets() {
    return Stream.concat(
            links.stream().flatMap(NetworkLink::sockets),
            udp == null ? Stream.empty() : udp.sockets().stream())
        .toList();
  }
}
