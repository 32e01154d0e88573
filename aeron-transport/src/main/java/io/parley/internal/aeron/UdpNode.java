package io.parley.internal.aeron;

import io.aeron.Aeron;
import io.aeron.AeronCounters;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.NetworkUtil;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannelTransport;
import io.aeron.exceptions.AeronException;
import io.aeron.exceptions.StorageSpaceException;
import io.aeron.logbuffer.FrameDescriptor;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.status.CountersReader;

/**
 * One node's embedded driver for UDP, which has no threads: links run it as they are polled. Every
 * neighbour sends to one port. A stream is admitted only under the 64 secret bits that its two ends
 * agreed on, so the driver drops other datagrams before it spends any memory. One thread at a time.
 */
public final class UdpNode implements AutoCloseable {
  private static final int LARGEST_MTU = 65504;
  private static final int SMALLEST_MTU = 1408;
  private static final int IP_AND_UDP_HEADER_BYTES = 48;
  private static final int LARGEST_SOCKET_BUFFER = 4 << 20;
  private static final int DEFAULT_SOCKET_BUFFER = 128 << 10;
  private static final int POLLS_PER_CHORES = 32;

  /**
   * The way to a neighbour.
   *
   * @param outbound names the stream to it, and is its {@code inbound}
   * @param hasEnded whether it has closed its end, as learnt some other way
   */
  public record Route(
      InetSocketAddress address,
      int pathMtu,
      long outbound,
      long inbound,
      BooleanSupplier hasEnded) {}

  final int termBytes;
  private final InetSocketAddress local;
  private final int socketBufferBytes = socketBufferLimit();
  private final List<UdpChannelTransport> sockets = new ArrayList<>();
  private final List<UdpLink> links = new ArrayList<>();
  final AeronErrors driverErrors = new AeronErrors(AeronErrors.Source.DRIVER);
  private final AeronErrors clientErrors = new AeronErrors(AeronErrors.Source.OWN_CLIENT);
  private final MediaDriver driver;
  private final Agent agent;
  private final Agent sender;
  private final Agent receiver;
  private final Agent conductor;
  private final Aeron client;
  private int polls;
  private int unacknowledgedBytes;

  /** Starts a driver in a new directory. The address is bound when the first link is made. */
  public UdpNode(InetSocketAddress local, Path directory, int termBytes) {
    this.local = local;
    this.termBytes = termBytes;
    Aeron.Context clientContext = Conductors.clientContext(directory, clientErrors);
    var agents = new DriverAgents();
    this.driver = Uninterrupted.get(() -> MediaDriver.launch(agents.takeFrom(context(directory))));
    AgentInvoker all = agents.start(driverErrors);
    this.agent = all.agent();
    this.sender = agents.sender();
    this.receiver = agents.receiver();
    this.conductor = agents.conductor();
    try {
      this.client = Uninterrupted.get(() -> Aeron.connect(clientContext.driverAgentInvoker(all)));
    } catch (RuntimeException failure) {
      driver.close();
      throw failure;
    }
  }

  public Link connect(Route route) throws LinkException {
    return connect(route, (from, to) -> new UdpLink(this, route, from, to));
  }

  public UdpStream connectStream(Route route) throws LinkException {
    return connect(route, (from, to) -> new UdpStream(this, route, from, to));
  }

  private <L extends UdpLink> L connect(
      Route route, BiFunction<Subscription, ExclusivePublication, L> make) throws LinkException {
    int fitting =
        Math.min(route.pathMtu - IP_AND_UDP_HEADER_BYTES, Math.min(LARGEST_MTU, windowBytes() / 4));
    int mtu = Math.max(SMALLEST_MTU, fitting & -FrameDescriptor.FRAME_ALIGNMENT);
    // An image that was lost must not come back, since it would skip what it missed.
    String from = channel(local, route.inbound) + "|rejoin=false";
    String to =
        "%s|interface=%s|mtu=%s|term-length=%s"
            .formatted(
                channel(route.address, route.outbound),
                text(new InetSocketAddress(local.getAddress(), 0)),
                mtu,
                termBytes);
    try {
      L link =
          Uninterrupted.get(
              () ->
                  make.apply(
                      client.addSubscription(from, streamOf(route.inbound)),
                      client.addExclusivePublication(to, streamOf(route.outbound))));
      links.add(link);
      return link;
    } catch (AeronException refused) {
      throw new LinkException(
          "Aeron cannot use UDP from " + text(local) + " to " + text(route.address), refused);
    }
  }

  /** Does the driver's and the client's chores. */
  public void service() {
    if (isSettled()) {
      runConductors();
    } else {
      Uninterrupted.run(this::runConductors);
    }
    driverErrors.check();
    clientErrors.check();
  }

  /** What becomes readable when there is work. */
  public List<SelectableChannel> sockets() {
    sockets.removeIf(UdpChannelTransport::isClosed);
    return sockets.stream()
        .<SelectableChannel>flatMap(socket -> Stream.ofNullable(socket.receiveDatagramChannel()))
        .toList();
  }

  @Override
  public void close() {
    List.copyOf(links).forEach(UdpLink::close);
    CloseHelper.closeAll(driverErrors, client, driver);
  }

  /** Each cycle sends a datagram for each link, and receives one. */
  void run(int maxCycles) {
    if (isSettled()) {
      Conductors.run(agent, maxCycles, driverErrors);
    } else {
      service();
    }
  }

  /** Sends a datagram for each link that has one and may, and returns whether any did. */
  boolean send() {
    return Conductors.step(sender, driverErrors) > 0;
  }

  LongSupplier senderPositionOf(ExclusivePublication publication) {
    CountersReader counters = client.countersReader();
    int counter =
        counters.findByTypeIdAndRegistrationId(
            AeronCounters.DRIVER_SENDER_POSITION_TYPE_ID, publication.registrationId());
    return () -> counters.getCounterValue(counter);
  }

  /** Takes a datagram if one has come, and now and then sees to acknowledgements and windows. */
  void receive() {
    int bytes = Conductors.step(receiver, driverErrors);
    unacknowledgedBytes += bytes;
    if (unacknowledgedBytes >= windowBytes() / 8
        || (bytes == 0 && ++polls % POLLS_PER_CHORES == 0)) {
      unacknowledgedBytes = 0;
      Conductors.step(sender, driverErrors);
      if (isSettled()) {
        Conductors.step(conductor, driverErrors);
      } else {
        service();
      }
    }
  }

  /** One cycle serves all links, so one of them runs it for each poll. */
  boolean isRunBy(UdpLink link) {
    return links.getFirst() == link;
  }

  void forget(UdpLink link) {
    links.remove(link);
  }

  /** Until a link has its image, the driver may create a log, which an interrupt would ruin. */
  private boolean isSettled() {
    for (int i = 0; i < links.size(); i++) {
      if (!links.get(i).hasImage()) {
        return false;
      }
    }
    return true;
  }

  private void runConductors() {
    Conductors.run(agent, this::onError);
    Conductors.run(client, clientErrors);
  }

  /** The driver tells no client that it has no room for an image, and would try for ever. */
  private void onError(Throwable error) {
    if (error instanceof StorageSpaceException full) {
      links.forEach(link -> link.noRoom = full);
    } else {
      driverErrors.onError(error);
    }
  }

  private int windowBytes() {
    return Math.min(socketBufferBytes, termBytes / 2);
  }

  private MediaDriver.Context context(Path directory) {
    return Conductors.driverContext(directory, this::onError)
        .socketRcvbufLength(socketBufferBytes)
        .socketSndbufLength(socketBufferBytes)
        .initialWindowLength(windowBytes())
        .imageLivenessTimeoutNs(Conductors.CLIENT_TIMEOUT.toNanos())
        .nakUnicastDelayNs(20_000)
        .retransmitUnicastLingerNs(1_000_000)
        .statusMessageTimeoutNs(20_000_000)
        .sendChannelEndpointSupplier(
            (channel, status, context) -> noted(new SendChannelEndpoint(channel, status, context)))
        .receiveChannelEndpointSupplier(
            (channel, dispatcher, status, context) ->
                noted(new ReceiveChannelEndpoint(channel, dispatcher, status, context)));
  }

  private <T extends UdpChannelTransport> T noted(T socket) {
    sockets.add(socket);
    return socket;
  }

  private static String channel(InetSocketAddress endpoint, long secret) {
    return "aeron:udp?endpoint=" + text(endpoint) + "|session-id=" + (int) (secret >>> 32);
  }

  private static int streamOf(long secret) {
    return (int) secret | 1;
  }

  private static String text(InetSocketAddress address) {
    return NetworkUtil.formatAddressAndPort(address.getAddress(), address.getPort());
  }

  /** The kernel grants less than is asked without a word, so this asks and looks. */
  private static int socketBufferLimit() {
    try (DatagramChannel probe = DatagramChannel.open()) {
      probe.setOption(StandardSocketOptions.SO_RCVBUF, LARGEST_SOCKET_BUFFER);
      return Math.min(LARGEST_SOCKET_BUFFER, probe.getOption(StandardSocketOptions.SO_RCVBUF));
    } catch (IOException _) {
      return DEFAULT_SOCKET_BUFFER;
    }
  }
}
