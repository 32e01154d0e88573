package io.parley.internal.net;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.UdpNode;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A link to another host. Once its connection is open, it uses TCP or UDP, as the handshake agreed.
 */
final class NetworkLink implements Link {
  final int peer;
  private final Network network;
  private final CompletableFuture<Connection> connection;
  private final Supplier<PeerTimeout> limits;
  private final ByteBuffer probe = ByteBuffer.allocate(1);
  private @Nullable Link carrier;
  private @Nullable Pipe pipe;
  private @Nullable PeerTimeout connecting;
  private boolean hasConnected;

  /** When frames go by UDP, the pipe only shows whether the other end is still there. */
  private boolean pipeIsIdle;

  private boolean pipeHasEnded;

  NetworkLink(
      Network network,
      int peer,
      CompletableFuture<Connection> connection,
      Supplier<PeerTimeout> limits) {
    this.network = network;
    this.peer = peer;
    this.connection = connection;
    this.limits = limits;
  }

  @Override
  public boolean finishConnect() throws LinkException {
    Link open = carrier();
    if (open == null) {
      return false;
    } else if (open.finishConnect()) {
      hasConnected = true;
      return true;
    } else if (!hasConnected && requireNonNull(connecting).hasRunOut()) {
      InetSocketAddress address = requireNonNull(connection.resultNow().udp()).address();
      throw new LinkException(
          "%s:%s answers by TCP but not by UDP; let UDP through, or set parley.link = tcp"
              .formatted(address.getHostString(), address.getPort()));
    }
    return false;
  }

  @Override
  public int maxPayloadBytes() {
    return requireNonNull(carrier).maxPayloadBytes();
  }

  @Override
  public int pieceBytes(long messageBytes) {
    return requireNonNull(carrier).pieceBytes(messageBytes);
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    network.noteWrite();
    return requireNonNull(carrier).write(frame);
  }

  @Override
  public boolean holdsBytes() {
    return carrier != null && carrier.holdsBytes();
  }

  @Override
  public void push() {
    if (carrier != null) {
      carrier.push();
    }
  }

  @Override
  public int read(Reader frames) throws LinkException {
    Link open = carrier();
    return open == null ? 0 : open.read(frames);
  }

  @Override
  public void close() {
    network.forget(this);
    if (carrier != null) {
      carrier.close();
    }
    Connector.hangUp(connection);
  }

  void service() {
    if (pipe != null && pipeIsIdle && !pipeHasEnded) {
      try {
        pipeHasEnded = pipe.socket().read(probe.clear()) < 0;
      } catch (IOException _) {
        pipeHasEnded = true;
      }
    }
  }

  Stream<SelectableChannel> sockets() {
    return pipe == null || pipeHasEnded ? Stream.empty() : Stream.of(pipe.socket());
  }

  private @Nullable Link carrier() throws LinkException {
    if (carrier == null && connection.isDone()) {
      if (connection.isCompletedExceptionally()) {
        throw !connection.isCancelled()
                && connection.exceptionNow() instanceof LinkException failure
            ? failure
            : new LinkException("this end was closed");
      }
      pipe = connection.resultNow().pipe();
      Connection.Datagrams udp = connection.resultNow().udp();
      pipeIsIdle = udp != null;
      connecting = limits.get();
      carrier = udp == null ? new TcpLink(pipe) : overDatagrams(pipe, udp);
    }
    return carrier;
  }

  private Link overDatagrams(Pipe proven, Connection.Datagrams udp) throws LinkException {
    var route =
        new UdpNode.Route(
            udp.address(), udp.pathMtu(), udp.outbound(), udp.inbound(), () -> pipeHasEnded);
    return proven instanceof TlsPipe tls
        ? new TcpLink(
            tls.moveTo(new DatagramPipe(tls.socket(), network.udp().connectStream(route))))
        : network.udp().connect(route);
  }
}
