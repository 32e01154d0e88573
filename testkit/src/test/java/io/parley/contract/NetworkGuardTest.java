package io.parley.contract;

import static io.parley.contract.Eventually.until;
import static io.parley.contract.Wire.FOREVER;
import static io.parley.contract.Wire.LOOPBACK;
import static io.parley.contract.Wire.SECRET;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.aeron.Aeron;
import io.aeron.Publication;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.net.LinkIds;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.net.Network;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a network does with callers that are not its peers, and peers that it cannot reach. */
@Tag("long")
class NetworkGuardTest {
  private static final int MAGIC = 0x50726c79;
  private static final int GREETING_BYTES = 44;
  private static final Duration BRIEFLY = Duration.ofMillis(200);
  private static final String TEXT = "a payload that nobody on the way may read";

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private Hosts hosts;
  @TempDir Path directory;

  @BeforeEach
  void start() {
    hosts = closing(new Hosts(directory));
  }

  @AfterEach
  void stop() {
    CloseHelper.closeAll(opened);
  }

  @ParameterizedTest
  @EnumSource
  void junkIsHungUpOn(Wire wire) throws Exception {
    Network far = hosts.open(1, wire.options());
    var junk = new byte[20_000];
    new SplittableRandom(1).nextBytes(junk);
    Socket stranger = dial(far.listenAddress());
    stranger.getOutputStream().write(junk);

    assertThat(readToTheEnd(stranger)).as("its answer").isEmpty();
    assertStillServes(far, wire);
  }

  @Test
  void aGreetingWithAFalseProofIsHungUpOnAndLearnsNoProof() throws Exception {
    Network far = hosts.open(1, Wire.TCP.options());
    Socket stranger = dial(far.listenAddress());
    stranger.getOutputStream().write(greeting(Header.WIRE_VERSION));
    stranger.getOutputStream().write(new byte[32]);

    assertThat(readToTheEnd(stranger)).hasSize(GREETING_BYTES);
    assertStillServes(far, Wire.TCP);
  }

  @Test
  void aHalfOpenConnectionInAPeersNameDoesNotKeepThatPeerOut() throws Exception {
    Network far = hosts.open(1, Wire.TCP.options());
    Socket stranger = dial(far.listenAddress());
    stranger.getOutputStream().write(greeting(Header.WIRE_VERSION));
    assertThat(stranger.getInputStream().readNBytes(GREETING_BYTES)).hasSize(GREETING_BYTES);

    assertStillServes(far, Wire.TCP);
    hosts.close();
    assertThat(readToTheEnd(stranger)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS"})
  void ofManySilentConnectionsTheOldestAreDropped(Wire wire) throws Exception {
    Network far = hosts.open(1, wire.options());
    var silent = new ArrayList<Socket>();
    for (int i = 0; i < 300; i++) {
      silent.add(dial(far.listenAddress()));
    }
    for (Socket oldest : silent.subList(0, 300 - 256)) {
      assertThat(readToTheEnd(oldest)).isEmpty();
    }
    assertStillServes(far, wire);
  }

  @ParameterizedTest
  @EnumSource
  void aRankWithAnotherSecretIsRefused(Wire wire) throws Exception {
    Network far = hosts.open(1, wire.options());
    Network other = hosts.open(0, wire.options("another job's secret", "", BRIEFLY));

    assertThat(failureOf(Hosts.call(other, 1, far.listenAddress())))
        .contains(far.listenAddress().toString())
        .doesNotContain(SECRET, "another job's secret", far.listenAddress().token());
    assertStillServes(far, wire);
  }

  @Test
  void aCallerWithTheSecretButNotTheDoorsTokenIsRefused() throws Exception {
    Network far = hosts.open(1, Wire.TCP.options());
    Network other = hosts.open(0, Wire.TCP.options(SECRET, "", BRIEFLY));
    var stale =
        new ListenAddress(
            far.listenAddress().host(),
            far.listenAddress().port(),
            other.listenAddress().token(),
            false);

    assertThat(failureOf(Hosts.call(other, 1, stale))).contains("secret");
    assertStillServes(far, Wire.TCP);
  }

  @Test
  void aCallThatOutlivesItsNetworkNoLongerAsksWhetherThePeerIsPaused() throws Exception {
    var caller = new CompletableFuture<Thread>();
    var closed = new CountDownLatch(1);
    var asked = new AtomicBoolean();
    Link _ =
        hosts
            .open(0, Wire.TCP.options())
            .connect(
                LinkIds.of(0, 1, 0),
                () -> {
                  caller.complete(Thread.currentThread());
                  closed.await();
                  throw new IllegalStateException("the board is unmapped");
                },
                () -> asked.getAndSet(true));
    Thread calling = caller.get();
    hosts.close();
    closed.countDown();
    calling.join();
    assertThat(asked).isFalse();
  }

  @Test
  void junkDatagramsAreDropped() throws Exception {
    Network far = hosts.open(1, Wire.UDP.options());
    List<LinkEnd> ends = connect(hosts.open(0, Wire.UDP.options()), far);
    DatagramSocket stranger = closing(new DatagramSocket(0, LOOPBACK));
    var random = new SplittableRandom(2);
    for (int i = 0; i < 400; i++) {
      var junk = new byte[i % 100];
      random.nextBytes(junk);
      if (i >= 100 && junk.length >= 8) {
        // Aeron's version and each of its frame types, so that the junk gets past the first check.
        ByteBuffer.wrap(junk)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(4, (byte) 0)
            .putShort(6, (short) random.nextInt(12));
      }
      stranger.send(new DatagramPacket(junk, junk.length, LOOPBACK, far.listenAddress().port()));
      if (i % 40 == 39) {
        assertCarries(ends);
      }
    }
  }

  @Test
  void aForeignAeronPublicationIsNeverAdmitted() throws Exception {
    Network far = hosts.open(1, Wire.UDP.options());
    List<LinkEnd> ends = connect(hosts.open(0, Wire.UDP.options()), far);
    assertCarries(ends);
    Path logs = directory.resolve("udp-0/images");
    assertThat(logs.toFile().list()).hasSize(1);

    String foreign = directory.resolve("foreign").toString();
    closing(
        MediaDriver.launch(
            new MediaDriver.Context()
                .aeronDirectoryName(foreign)
                .threadingMode(ThreadingMode.SHARED)));
    Aeron client = closing(Aeron.connect(new Aeron.Context().aeronDirectoryName(foreign)));
    // The stranger's setup frames pass through here, so that it is known that they arrived.
    DatagramSocket tap = closing(new DatagramSocket(0, LOOPBACK));
    Publication publication =
        client.addPublication(
            "aeron:udp?term-length=64k|interface=127.0.0.1|endpoint=127.0.0.1:"
                + tap.getLocalPort(),
            1);
    for (int i = 0; i < 3; i++) {
      var setup = new DatagramPacket(new byte[256], 256);
      tap.receive(setup);
      setup.setSocketAddress(new InetSocketAddress(LOOPBACK, far.listenAddress().port()));
      tap.send(setup);
      assertCarries(ends);
      assertThat(setup.getLength()).as("a setup frame of %s", publication.channel()).isEqualTo(40);
    }
    assertThat(logs.toFile().list()).as("logs that it made").hasSize(1);
  }

  @Test
  void aCalleeOfAnotherWireVersionIsRefusedByName() throws Exception {
    ServerSocket newer = listen();
    Link link = Hosts.call(hosts.open(0, Wire.TCP.options()), 1, doorAt(newer.getLocalPort()));
    closing(newer.accept()).getOutputStream().write(greeting(99));

    assertThat(failureOf(link)).contains("wire version 99", "version " + Header.WIRE_VERSION);
  }

  @Test
  void aCallerOfAnotherWireVersionIsToldOursAndHungUpOn() throws Exception {
    Network far = hosts.open(1, Wire.TCP.options());
    Socket newer = dial(far.listenAddress());
    newer.getOutputStream().write(greeting(99));

    assertThat(ByteBuffer.wrap(readToTheEnd(newer)).getInt(4)).isEqualTo(Header.WIRE_VERSION);
    assertStillServes(far, Wire.TCP);
  }

  @Test
  void tlsOnOneSideOnlyIsRefusedByEither() throws Exception {
    Network secure = hosts.open(0, Wire.TLS.options());
    Network clear = hosts.open(1, Wire.TCP.options());

    assertThat(failureOf(Hosts.call(secure, 1, clear.listenAddress()))).contains("TLS");
    assertThat(failureOf(Hosts.call(clear, 0, secure.listenAddress()))).contains("TLS");
    assertThat(hosts.arrivals).isEmpty();
  }

  @Test
  void aTlsListenerRefusesClearTextEvenWithTheSecret() throws Exception {
    Network far = hosts.open(1, Wire.TLS.options());
    Network clear = hosts.open(0, Wire.TCP.options(SECRET, "", BRIEFLY));
    var mistaken =
        new ListenAddress(
            far.listenAddress().host(),
            far.listenAddress().port(),
            far.listenAddress().token(),
            false);

    assertThat(failureOf(Hosts.call(clear, 1, mistaken))).contains(far.listenAddress().toString());
    assertStillServes(far, Wire.TLS);
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS"})
  void thePayloadIsOnTheWireOnlyWithoutTlsAndSecretsNever(Wire wire) throws Exception {
    Network far = hosts.open(1, wire.options());
    ListenAddress listenAddress = far.listenAddress();
    ServerSocket relay = listen();
    Link near =
        Hosts.call(
            hosts.open(0, wire.options()),
            1,
            new ListenAddress(
                listenAddress.host(),
                relay.getLocalPort(),
                listenAddress.token(),
                listenAddress.tls()));
    Socket caller = closing(relay.accept());
    Socket callee = dial(listenAddress);
    List<CompletableFuture<String>> seen = List.of(relay(caller, callee), relay(callee, caller));
    assertCarries(connected(near, Hosts.expect(far, 0)));
    hosts.close();

    for (CompletableFuture<String> direction : seen) {
      assertThat(direction.get()).isNotEmpty().doesNotContain(SECRET, listenAddress.token());
      assertThat(direction.get().contains(TEXT)).isEqualTo(wire == Wire.TCP);
    }
  }

  @Test
  void aTakenPortOfTheRangeIsPassedOverAndAFullRangeIsNamed() {
    int taken = hosts.open(0, Wire.TCP.options()).listenAddress().port();
    int last = Math.min(taken + 50, 0xffff);

    assertThat(
            hosts
                .open(1, Wire.TCP.options(SECRET, taken + "-" + last, FOREVER))
                .listenAddress()
                .port())
        .isBetween(taken + 1, last);
    assertThatThrownBy(() -> hosts.open(2, Wire.TCP.options(SECRET, "" + taken, FOREVER)))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll("127.0.0.1", "" + taken, "parley.port-range");
  }

  @Test
  void itsPortIsFreeOnceANetworkHasClosed() throws Exception {
    String port = "";
    for (int round = 0; round < 20; round++) {
      Network far = hosts.open(1, Wire.TCP.options(SECRET, port, FOREVER));
      port = "" + far.listenAddress().port();
      assertCarries(connect(hosts.open(0, Wire.TCP.options()), far));
      hosts.close();
    }
  }

  @Test
  void aPeerThatDoesNotListenIsNamedByItsAddress() throws Exception {
    // Bound, so that the port is nobody else's.
    SocketChannel deaf = closing(SocketChannel.open()).bind(new InetSocketAddress(LOOPBACK, 0));
    ListenAddress listenAddress = doorAt(deaf.socket().getLocalPort());

    assertThat(
            failureOf(
                Hosts.call(hosts.open(0, Wire.TCP.options(SECRET, "", BRIEFLY)), 1, listenAddress)))
        .contains("127.0.0.1:" + listenAddress.port());
  }

  @Test
  void aPeerIsNotGivenUpWhileItIsKnownToBePaused() throws Exception {
    SocketChannel deaf = closing(SocketChannel.open()).bind(new InetSocketAddress(LOOPBACK, 0));
    ListenAddress listenAddress = doorAt(deaf.socket().getLocalPort());
    var attempts = new AtomicInteger();
    Link link =
        hosts
            .open(0, Wire.TCP.options(SECRET, "", BRIEFLY))
            .connect(
                LinkIds.of(0, 1, 0),
                () -> {
                  attempts.incrementAndGet();
                  return Optional.of(listenAddress);
                },
                () -> attempts.get() < 8);

    assertThat(failureOf(link)).contains("127.0.0.1:" + listenAddress.port());
    assertThat(attempts).hasValueGreaterThanOrEqualTo(8);
  }

  @Test
  void aPeerThatNeverAnswersIsNamedByItsAddress() throws Exception {
    ServerSocketChannel mute =
        closing(ServerSocketChannel.open()).bind(new InetSocketAddress(LOOPBACK, 0));
    ListenAddress listenAddress = doorAt(mute.socket().getLocalPort());

    assertThat(
            failureOf(
                Hosts.call(hosts.open(0, Wire.TCP.options(SECRET, "", BRIEFLY)), 1, listenAddress)))
        .contains("127.0.0.1:" + listenAddress.port(), "did not answer");
  }

  /** As behind a firewall that lets only TCP through. */
  @Test
  void aPeerThatAnswersNoDatagramIsNamedByItsAddress() throws Exception {
    Network far = hosts.open(1, Wire.UDP.options());
    Network near = hosts.open(0, Wire.UDP.options(SECRET, "", Duration.ofSeconds(2)));

    assertThat(failureOf(Hosts.call(near, 1, far.listenAddress())))
        .contains(far.listenAddress().toString(), "UDP", "parley.link");
  }

  @ParameterizedTest
  @EnumSource(names = {"TCP", "TLS"})
  void endsThatCallAtOnceAgreeOnOneLine(Wire wire) throws Exception {
    Network.Options options = wire.options();
    for (int round = 0; round < 20; round++) {
      Network near = hosts.open(0, options);
      Network far = hosts.open(1, options);
      var both = new CountDownLatch(2);
      assertCarries(
          connected(
              near.connect(LinkIds.of(0, 1, 0), together(both, far.listenAddress()), () -> false),
              far.connect(LinkIds.of(1, 0, 0), together(both, near.listenAddress()), () -> false)));
      until("both are reported", () -> advanced() && hosts.arrivals.size() >= 2);
      assertThat(hosts.arrivals).containsExactlyInAnyOrder(0, 1);
      hosts.arrivals.clear();
      hosts.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFrameWakesASleepingReceiver(Wire wire) throws Exception {
    Network near = hosts.open(0, wire.options());
    Network far = hosts.open(1, wire.options());
    List<LinkEnd> ends = connect(near, far);
    for (int round = 0; round < 3; round++) {
      assertCarries(ends);
      far.doorbell().arm();
      Thread sleeper = Thread.currentThread();
      var sent =
          new FutureTask<>(
              () -> {
                until("it sleeps", () -> sleeper.getState() == Thread.State.TIMED_WAITING);
                ends.get(0).enqueue(new Frame(FrameKind.BYE));
                ends.get(0).write();
                near.push();
                return ends.get(0).isFlushed();
              });
      Thread.ofPlatform().start(sent);
      assertThat(far.doorbell().sleep(Duration.ofSeconds(10).toNanos())).as("rung").isTrue();
      assertThat(sent.get(10, TimeUnit.SECONDS)).isTrue();
      until("it has arrived", () -> advanced() && ends.get(1).read() > 0);
    }
  }

  /** The job goes on, and nobody but the real peer was admitted. */
  private void assertStillServes(Network far, Wire wire) throws Exception {
    hosts.advance();
    assertThat(hosts.arrivals).isEmpty();
    assertCarries(connect(hosts.open(0, wire.options()), far));
  }

  private List<LinkEnd> connect(Network near, Network far) throws Exception {
    return connected(Hosts.call(near, 1, far.listenAddress()), Hosts.expect(far, 0));
  }

  private List<LinkEnd> connected(Link near, Link far) throws Exception {
    until(
        "both ends are connected",
        () -> {
          hosts.advance();
          boolean nearConnected = near.finishConnect();
          return far.finishConnect() && nearConnected;
        });
    return List.of(new LinkEnd(near), new LinkEnd(far));
  }

  private void assertCarries(List<LinkEnd> ends) throws Exception {
    Layout text = Layout.of(MemorySegment.ofArray(TEXT.getBytes(ISO_8859_1)));
    for (int i = 0; i < 2; i++) {
      LinkEnd from = ends.get(i);
      LinkEnd to = ends.get(1 - i);
      from.enqueue(new Frame(FrameKind.EAGER).carry(text, 0, TEXT.length()));
      until(
          "the frame has arrived",
          () -> {
            from.write();
            hosts.advance();
            return to.read() > 0;
          });
      assertThat(to.received).isEqualTo(from.sent);
    }
  }

  private String failureOf(Link link) throws Exception {
    try {
      until("the link fails", () -> advanced() && link.finishConnect());
    } catch (LinkException failure) {
      return failure.getMessage();
    }
    throw new AssertionError("it connected");
  }

  private boolean advanced() {
    hosts.advance();
    return true;
  }

  private static Callable<Optional<ListenAddress>> together(
      CountDownLatch both, ListenAddress listenAddress) {
    return () -> {
      both.countDown();
      both.await();
      return Optional.of(listenAddress);
    };
  }

  private static ListenAddress doorAt(int port) {
    return new ListenAddress(LOOPBACK.getHostAddress(), port, "token", false);
  }

  /** From id 0 to id 1. */
  private static byte[] greeting(int version) {
    return ByteBuffer.allocate(GREETING_BYTES)
        .putInt(MAGIC)
        .putInt(version)
        .putInt(0)
        .putInt(1)
        .array();
  }

  private ServerSocket listen() throws IOException {
    ServerSocket listener = closing(new ServerSocket(0, 1, LOOPBACK));
    listener.setSoTimeout(10_000);
    return listener;
  }

  private Socket dial(ListenAddress listenAddress) throws IOException {
    Socket socket = closing(new Socket(LOOPBACK, listenAddress.port()));
    // Less than a handshake may take, so that running out of time never passes for a refusal.
    socket.setSoTimeout(10_000);
    return socket;
  }

  private static byte[] readToTheEnd(Socket socket) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try {
      socket.getInputStream().transferTo(bytes);
    } catch (SocketException _) {
      // A reset is a way to hang up too.
    }
    return bytes.toByteArray();
  }

  /** Completes with all that passed. */
  private static CompletableFuture<String> relay(Socket from, Socket to) {
    return CompletableFuture.supplyAsync(
        () -> {
          var seen = new ByteArrayOutputStream();
          var chunk = new byte[4096];
          try {
            for (int count; (count = from.getInputStream().read(chunk)) > 0; ) {
              seen.write(chunk, 0, count);
              to.getOutputStream().write(chunk, 0, count);
            }
          } catch (IOException _) {
            // An end has closed.
          }
          return seen.toString(ISO_8859_1);
        },
        Thread::startVirtualThread);
  }

  private <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }
}
