package io.parley.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.util.Hmac;
import io.parley.internal.wire.Header;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.jspecify.annotations.Nullable;

/**
 * Opens a connection, on a socket that blocks. Each end proves the key by an HMAC of all that both
 * said, which includes a nonce from each; the key itself never travels.
 *
 * <pre>
 * caller  greeting: magic, wire version, own id, the other's id, port, path MTU, link wanted, nonce
 * callee  greeting
 * caller  proof
 * callee  proof, and whether it takes this connection
 * </pre>
 */
final class Handshake {
  private static final int MAGIC = 0x50726c79;
  private static final int GREETING_BYTES = 44;
  private static final int PROOF_BYTES = 32;
  private static final int CALLER_PROOF = 0;
  private static final int CALLEE_PROOF = 1;
  private static final int STREAMS = 2;

  // The link that an end wants. Where the two differ, the higher number wins.
  private static final int WANTS_ANY = 0;
  private static final int WANTS_UDP = 1;
  private static final int WANTS_TCP = 2;

  /** Below jumbo frames, Aeron makes too many system calls to keep up with TCP. */
  private static final int LEAST_MTU_FOR_UDP = 8000;

  /** The two ends cannot talk to each other, so a retry would not help. */
  static final class Incompatible extends IOException {
    private static final long serialVersionUID = 1;

    Incompatible(String why) {
      super(why);
    }
  }

  private record Greeting(int from, int to, int port, int mtu, int wanted) {}

  private final Network.Options options;
  private final int self;
  private final ListenAddress listenAddress;
  private final SocketChannel socket;
  private final ByteBuffer transcript = ByteBuffer.allocate(2 * GREETING_BYTES + 1);
  private Pipe pipe;

  Handshake(Network.Options options, int self, ListenAddress listenAddress, SocketChannel socket) {
    this.options = options;
    this.self = self;
    this.listenAddress = listenAddress;
    this.socket = socket;
    this.pipe = new Pipe.Plain(socket);
  }

  /** Null if the other end prefers a connection that it is opening itself. */
  @Nullable Connection call(LinkIds ids, ListenAddress theirs) throws IOException {
    secure(theirs);
    Greeting own = greet(ids.own(), ids.endpoint());
    Greeting other = hearGreeting(false);
    if (other.from != ids.endpoint() || other.to != ids.own()) {
      throw new IOException("another endpoint answered");
    }
    write(proof(theirs, CALLER_PROOF));
    verify(proof(theirs, CALLEE_PROOF));
    return read(1).get() == 0
        ? null
        : connection(ids.theirs(), own, other, ByteBuffer.wrap(proof(theirs, STREAMS)), true);
  }

  /**
   * Answers a call. If the connector takes the connection, the caller is told so before any frame
   * is sent.
   */
  void answer(Connector takes) throws IOException {
    secure(null);
    Greeting other = hearGreeting(true);
    Greeting own = greet(self, other.from);
    if (other.to != self) {
      throw new IOException("it called another endpoint");
    }
    verify(proof(listenAddress, CALLER_PROOF));
    write(proof(listenAddress, CALLEE_PROOF));
    boolean taken = takes.reserve(other.from);
    try {
      write(new byte[] {(byte) (taken ? 1 : 0)});
      if (taken) {
        takes.establish(
            connection(
                other.from, own, other, ByteBuffer.wrap(proof(listenAddress, STREAMS)), false));
      } else {
        pipe.close();
      }
    } finally {
      if (taken) {
        takes.release(other.from);
      }
    }
  }

  /** {@code called} is null at the callee. */
  private void secure(@Nullable ListenAddress called) throws IOException {
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
    SSLEngineProvider tls = options.tls();
    if (tls == null) {
      return;
    }
    var remote = (InetSocketAddress) socket.getRemoteAddress();
    String host = called == null ? remote.getHostString() : called.host();
    var secured =
        new TlsPipe(
            socket,
            called == null
                ? tls.createServerSSLEngine(host, remote.getPort())
                : tls.createClientSSLEngine(host, remote.getPort()));
    SSLSession session = secured.handshake();
    var objection =
        called == null
            ? tls.verifyServerSession(host, session)
            : tls.verifyClientSession(host, session);
    if (objection.isDefined()) {
      throw new SSLException(objection.get());
    }
    pipe = secured;
  }

  private Greeting greet(int from, int to) throws IOException {
    InetAddress local = ((InetSocketAddress) socket.getLocalAddress()).getAddress();
    var own = new Greeting(from, to, listenAddress.port(), Addresses.mtuAt(local), wantedLink());
    ByteBuffer bytes =
        ByteBuffer.allocate(GREETING_BYTES).putInt(MAGIC).putInt(Header.WIRE_VERSION);
    bytes.putInt(own.from).putInt(own.to).putInt(own.port).putInt(own.mtu).putInt(own.wanted);
    bytes.put(HexFormat.of().parseHex(Hmac.newKey()));
    transcript.put(bytes.array());
    write(bytes.array());
    return own;
  }

  private int wantedLink() {
    return switch (options.link()) {
      // A mapped port is often mapped for TCP alone.
      case AUTO, IPC -> options.advertisedPort() == 0 ? WANTS_ANY : WANTS_TCP;
      case UDP -> WANTS_UDP;
      case TCP -> WANTS_TCP;
    };
  }

  private Greeting hearGreeting(boolean answering) throws IOException {
    ByteBuffer opening = read(2 * Integer.BYTES);
    if (opening.getInt() != MAGIC) {
      throw new IOException("it is not Parley");
    }
    int version = opening.getInt();
    if (version != Header.WIRE_VERSION) {
      if (answering) {
        greet(self, 0);
      }
      throw new Incompatible("it " + Header.contrastVersion(version));
    }
    ByteBuffer rest = read(GREETING_BYTES - opening.capacity());
    transcript.put(opening.flip()).put(rest.duplicate());
    return new Greeting(
        rest.getInt(), rest.getInt(), rest.getInt() & 0xffff, rest.getInt(), rest.getInt());
  }

  private Connection connection(
      int peer, Greeting own, Greeting other, ByteBuffer secrets, boolean calling)
      throws IOException {
    int mtu = Math.min(own.mtu, other.mtu);
    int wanted = Math.max(own.wanted, other.wanted);
    boolean udp =
        wanted == WANTS_UDP
            || (wanted == WANTS_ANY && options.tls() == null && mtu >= LEAST_MTU_FOR_UDP);
    var address =
        new InetSocketAddress(
            ((InetSocketAddress) socket.getRemoteAddress()).getAddress(), other.port);
    long fromCaller = secrets.getLong();
    long fromCallee = secrets.getLong();
    socket.configureBlocking(false);
    return new Connection(
        peer,
        pipe,
        udp
            ? new Connection.Datagrams(
                address, mtu, calling ? fromCaller : fromCallee, calling ? fromCallee : fromCaller)
            : null);
  }

  private byte[] proof(ListenAddress callee, int purpose) {
    var said = new byte[transcript.capacity()];
    transcript.put(said.length - 1, (byte) purpose).get(0, said);
    return Hmac.of((callee.token() + options.secret()).getBytes(UTF_8), said);
  }

  private void verify(byte[] expected) throws IOException {
    if (!MessageDigest.isEqual(expected, read(PROOF_BYTES).array())) {
      throw new IOException("it does not know this job's secret");
    }
  }

  private ByteBuffer read(int count) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(count);
    while (bytes.hasRemaining()) {
      if (pipe.read(bytes) < 0) {
        throw new EOFException("it hung up, as it would if the secrets differ");
      }
    }
    return bytes.flip();
  }

  private void write(byte[] bytes) throws IOException {
    pipe.write(ByteBuffer.wrap(bytes), null);
  }
}
