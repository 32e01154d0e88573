package io.parley.internal.net;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.LinkException;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes at most one connection to each peer, whichever end calls. Handshakes block, so each has a
 * virtual thread. If both ends call at once, the call from the lower id stands. Thread-safe.
 */
final class Connector implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connector.class);

  /** The most incoming handshakes at a time. Beyond it, the oldest is dropped. */
  private static final int MAX_STRANGERS = 256;

  private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(20);
  private static final int CONNECT_LIMIT_MS = 3000;
  private static final Duration LIMIT_CHECK = Duration.ofMillis(250);
  private static final Duration REDIAL = Duration.ofMillis(100);

  private final Network.Options options;
  private final int self;
  private final ListenAddress listenAddress;
  private final ServerSocketChannel listener;
  private final Doorbell doorbell;
  private final Thread listening;
  private final Map<Integer, CompletableFuture<Connection>> connections = new HashMap<>();
  private final Queue<Integer> arrivals = new ConcurrentLinkedQueue<>();

  /** For each peer that this end is calling, its own id on that link. */
  private final Map<Integer, Integer> calling = new HashMap<>();

  private final Set<Integer> answering = new HashSet<>();

  /** Sockets in a handshake, oldest first, with whether the other end called. */
  private final LinkedHashMap<SocketChannel, Boolean> unproven = new LinkedHashMap<>();

  /**
   * Its tasks are cancelled early, since the deadlock detector counts a pending task as work that
   * could still wake a rank.
   */
  private final Map<SocketChannel, Future<?>> limits = new HashMap<>();

  private boolean closed;

  Connector(
      Network.Options options,
      int self,
      ListenAddress listenAddress,
      ServerSocketChannel listener,
      Doorbell doorbell) {
    this.options = options;
    this.self = self;
    this.listenAddress = listenAddress;
    this.listener = listener;
    this.doorbell = doorbell;
    this.listening = Thread.ofVirtual().name("parley-listen").start(this::listen);
  }

  /** Cancel the result to stop trying. {@code theirs} is empty until the peer listens. */
  synchronized CompletableFuture<Connection> connectionTo(
      LinkIds ids, Callable<Optional<ListenAddress>> theirs, BooleanSupplier isPaused) {
    CompletableFuture<Connection> connection = futureOf(ids.theirs());
    if (!connection.isDone()) {
      Thread.ofVirtual()
          .name("parley-call")
          .start(() -> keepCalling(ids, theirs, isPaused, connection));
    }
    return connection;
  }

  /** The next peer whose connection has come about, if any. */
  @Nullable Integer pollArrival() {
    return arrivals.poll();
  }

  /** Whether to take a connection that the peer has opened. If so, {@link #release} must follow. */
  synchronized boolean reserve(int peer) {
    return !closed
        && !isSettled(peer)
        && calling.getOrDefault(peer, peer) >= peer
        && answering.add(peer);
  }

  synchronized void release(int peer) {
    answering.remove(peer);
  }

  synchronized void establish(Connection connection) {
    unwatch(connection.pipe().socket());
    if (!closed && futureOf(connection.peer()).complete(connection)) {
      arrivals.add(connection.peer());
      doorbell.ring();
    } else {
      connection.pipe().close();
    }
  }

  /** Closes the connection to a peer that has gone, and keeps no record of it. */
  synchronized void forget(int peer) {
    Optional.ofNullable(connections.remove(peer)).ifPresent(Connector::hangUp);
  }

  @Override
  public void close() {
    hangUp();
    // The port stays taken until the thread has left its accept.
    Threads.joinUninterruptibly(listening);
  }

  private synchronized void hangUp() {
    closed = true;
    CloseHelper.quietClose(listener);
    List.copyOf(unproven.keySet()).forEach(this::dropIfUnproven);
    connections.values().forEach(Connector::hangUp);
  }

  /** Stops an attempt to connect, or closes what it made. */
  static void hangUp(CompletableFuture<Connection> connection) {
    if (!connection.cancel(false) && !connection.isCompletedExceptionally()) {
      connection.resultNow().pipe().close();
    }
  }

  private boolean isSettled(int peer) {
    CompletableFuture<Connection> connection = connections.get(peer);
    return connection != null && connection.isDone();
  }

  private CompletableFuture<Connection> futureOf(int peer) {
    return connections.computeIfAbsent(peer, _ -> new CompletableFuture<>());
  }

  private void listen() {
    while (listener.isOpen()) {
      try {
        SocketChannel socket = listener.accept();
        watch(socket, true, new PeerTimeout(HANDSHAKE_LIMIT, () -> false)::hasRunOut);
        Thread.ofVirtual().name("parley-answer").start(() -> answer(socket));
      } catch (IOException failure) {
        LOG.debug("Cannot accept a connection", failure);
        LockSupport.parkNanos(listener.isOpen() ? REDIAL.toNanos() : 0);
      }
    }
  }

  private void answer(SocketChannel socket) {
    try {
      new Handshake(options, self, listenAddress, socket).answer(this);
    } catch (IOException | RuntimeException failure) {
      LOG.debug("Dropped a connection from {}", socket.socket().getRemoteSocketAddress(), failure);
    } finally {
      dropIfUnproven(socket);
    }
  }

  private void keepCalling(
      LinkIds ids,
      Callable<Optional<ListenAddress>> theirs,
      BooleanSupplier isPaused,
      CompletableFuture<Connection> connection) {
    var trying = new PeerTimeout(options.timeout(), isPaused);
    Duration attemptLimit =
        Duration.ofMillis(
            Math.clamp(options.timeout().toMillis(), CONNECT_LIMIT_MS, HANDSHAKE_LIMIT.toMillis()));
    while (!connection.isDone()) {
      ListenAddress target = null;
      try {
        target = theirs.call().orElse(null);
        if (target == null) {
          trying = new PeerTimeout(options.timeout(), isPaused);
        } else {
          PeerTimeout all = trying;
          var attempt = new PeerTimeout(attemptLimit, isPaused);
          call(
              ids,
              target,
              () -> {
                boolean _ = all.hasRunOut(); // It counts only while it is asked.
                return attempt.hasRunOut() || connection.isCancelled();
              });
        }
      } catch (Exception failure) {
        if (failure instanceof Handshake.Incompatible || hasRunOut(trying)) {
          giveUp(
              ids.theirs(),
              connection,
              new LinkException(
                  "no connection to " + target + " from " + listenAddress.host() + " could be made",
                  failure));
        }
      }
      LockSupport.parkNanos(
          connection.isDone() ? 0 : (target == null ? REDIAL.dividedBy(20) : REDIAL).toNanos());
    }
  }

  private void call(LinkIds ids, ListenAddress target, BooleanSupplier isOverdue)
      throws IOException {
    if (target.tls() != listenAddress.tls()) {
      throw new Handshake.Incompatible(
          "only one of the two uses TLS, and Parley never falls back to clear text");
    }
    SocketChannel socket = SocketChannel.open();
    try {
      watch(socket, false, isOverdue);
      // From the listening address, to which the other end will send its datagrams.
      socket.bind(new InetSocketAddress(options.bindAddress(), 0));
      socket
          .socket()
          .connect(new InetSocketAddress(target.host(), target.port()), CONNECT_LIMIT_MS);
      if (startCalling(ids)) {
        Connection connection =
            new Handshake(options, self, listenAddress, socket).call(ids, target);
        if (connection != null) {
          establish(connection);
        }
      }
    } catch (ClosedChannelException _) {
      throw new SocketTimeoutException("it did not answer");
    } finally {
      stopCalling(ids.theirs());
      dropIfUnproven(socket);
    }
  }

  /** Not asked after closing, since it may read memory that has been unmapped since. */
  private synchronized boolean hasRunOut(PeerTimeout limit) {
    return closed || limit.hasRunOut();
  }

  private synchronized boolean startCalling(LinkIds ids) {
    int peer = ids.theirs();
    return !isSettled(peer)
        && !answering.contains(peer)
        && calling.putIfAbsent(peer, ids.own()) == null;
  }

  private synchronized void stopCalling(int peer) {
    calling.remove(peer);
  }

  private synchronized void giveUp(
      int peer, CompletableFuture<Connection> connection, LinkException why) {
    if (!closed && !answering.contains(peer) && connection.completeExceptionally(why)) {
      doorbell.ring();
    }
  }

  private synchronized void watch(
      SocketChannel socket, boolean stranger, BooleanSupplier isOverdue) {
    unproven.put(socket, stranger);
    List<SocketChannel> strangers =
        unproven.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
    if (closed || strangers.size() > MAX_STRANGERS) {
      dropIfUnproven(closed ? socket : strangers.getFirst());
    }
    dropWhen(isOverdue, socket);
  }

  private synchronized void dropWhen(BooleanSupplier isOverdue, SocketChannel socket) {
    if (closed || isOverdue.getAsBoolean()) {
      dropIfUnproven(socket);
    } else if (unproven.containsKey(socket)) {
      var check =
          new CompletableFuture<SocketChannel>()
              .completeOnTimeout(socket, LIMIT_CHECK.toMillis(), TimeUnit.MILLISECONDS);
      limits.put(socket, check);
      CompletableFuture<?> _ = check.thenRun(() -> dropWhen(isOverdue, socket));
    }
  }

  /** Returns whether it was in a handshake. */
  private boolean unwatch(SocketChannel socket) {
    Optional.ofNullable(limits.remove(socket)).ifPresent(limit -> limit.cancel(false));
    return unproven.remove(socket) != null;
  }

  private synchronized void dropIfUnproven(SocketChannel socket) {
    if (unwatch(socket)) {
      CloseHelper.quietClose(socket);
    }
  }
}
