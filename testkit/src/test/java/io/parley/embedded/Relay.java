package io.parley.embedded;

import io.parley.internal.net.Addresses;
import io.parley.internal.settings.PortRange;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.agrona.CloseHelper;

/** A mapped port on loopback, for TCP and UDP, whose connections a test can drop. */
final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final Addresses.Port outside = Addresses.bind(LOOPBACK, new PortRange(0, 0));
  private final InetSocketAddress inside;
  private final Set<SocketChannel> connections = ConcurrentHashMap.newKeySet();
  private final Map<SocketAddress, DatagramChannel> flows = new ConcurrentHashMap<>();

  private interface Loop {
    void run() throws IOException;
  }

  Relay() throws IOException {
    try (Addresses.Port free = Addresses.bind(LOOPBACK, new PortRange(0, 0))) {
      inside = new InetSocketAddress(LOOPBACK, free.number());
    }
    outside.udp().setOption(StandardSocketOptions.SO_RCVBUF, 4 << 20);
    repeat(this::accept);
    ByteBuffer datagram = ByteBuffer.allocateDirect(1 << 16);
    repeat(() -> flowFor(outside.udp().receive(datagram.clear())).send(datagram.flip(), inside));
  }

  /** For the node behind it. */
  String settings() {
    return "parley { port-range = %s, advertised-port = %s }\n"
        .formatted(inside.getPort(), outside.number());
  }

  /** Returns how many sockets that closed. */
  int drop() {
    List<SocketChannel> open = List.copyOf(connections);
    open.forEach(connections::remove);
    CloseHelper.quietCloseAll(open);
    return open.size();
  }

  @Override
  public void close() {
    outside.close();
    drop();
    CloseHelper.quietCloseAll(flows.values());
  }

  private void accept() throws IOException {
    SocketChannel caller = outside.tcp().accept();
    try {
      SocketChannel callee = SocketChannel.open(inside);
      pump(caller, callee);
      pump(callee, caller);
    } catch (IOException _) {
      caller.close();
    }
  }

  private void pump(SocketChannel from, SocketChannel to) throws IOException {
    connections.add(from.setOption(StandardSocketOptions.TCP_NODELAY, true));
    Threads.daemon(
        "relay",
        () -> {
          try (from;
              to) {
            for (ByteBuffer bytes = ByteBuffer.allocate(1 << 16); from.read(bytes.clear()) >= 0; ) {
              to.write(bytes.flip());
            }
          } catch (IOException _) {
            // It was dropped.
          }
          connections.remove(from);
        });
  }

  private DatagramChannel flowFor(SocketAddress sender) throws IOException {
    if (!flows.containsKey(sender)) {
      DatagramChannel flow = DatagramChannel.open().bind(new InetSocketAddress(LOOPBACK, 0));
      flows.put(sender, flow);
      ByteBuffer answer = ByteBuffer.allocateDirect(1 << 16);
      repeat(
          () -> {
            flow.receive(answer.clear());
            outside.udp().send(answer.flip(), sender);
          });
    }
    return flows.get(sender);
  }

  private static void repeat(Loop step) {
    Threads.daemon(
        "relay",
        () -> {
          try {
            while (true) {
              step.run();
            }
          } catch (IOException _) {
            // The relay is closed.
          }
        });
  }
}
