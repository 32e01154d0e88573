package io.parley.internal.job;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.engine.Settings;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.remote.Backend;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Connects an endpoint to peers that come and go, as a control plane introduces them. Each endpoint
 * has a directory with a board of one slot, which its neighbours on the host watch. Used under the
 * endpoint's lock.
 */
public final class OpenTransport implements WakingTransport {
  public static final int SELF = 0;

  private static final class Peer {
    final String name;
    final Contact contact;
    @Nullable JobBoard board;
    @Nullable Watchman watchman;
    @Nullable Departure departure;
    boolean reported;

    Peer(String name, Contact contact) {
      this.name = name;
      this.contact = contact;
    }
  }

  private final Settings settings;
  private final JobDirectory directory = JobDirectory.create(1);
  private final Contact contact;
  private final Network network;
  private final JobBoard board;
  private final Doorbell doorbell;
  private final IpcNode node;
  private final List<Peer> peers = new ArrayList<>();
  private final Map<Integer, Integer> numbers = new HashMap<>();

  /** Ids that have made a link, and were not yet introduced. */
  private final Set<Integer> callers = new HashSet<>();

  public OpenTransport(Settings settings, Network.Options options, String name) {
    this.settings = settings;
    int id = (int) Secrets.one();
    var opened = new ArrayDeque<AutoCloseable>(List.of(directory));
    try {
      MemoryBudget.checkRoomForDriver(directory.path());
      this.board = JobBoard.open(directory.path(), 1);
      opened.push(board);
      this.network = new Network(options, id, directory.path().resolve("udp"), board.doorbell(0));
      opened.push(network);
      this.contact =
          new Contact(
              id,
              ThisHost.id(),
              directory.path().toString(),
              options.carrier() == Network.Carrier.AUTO,
              network.door());
      this.node = new IpcNode(id, driverOf(contact), settings.termBytes);
    } catch (RuntimeException failure) {
      CloseHelper.quietCloseAll(opened);
      throw failure;
    }
    this.doorbell = network.doorbell();
    board.join(0);
    peers.add(new Peer(name, contact));
  }

  /** Any thread may ask. */
  public Contact contact() {
    return contact;
  }

  /** Returns the new peer's number. */
  public int introduce(Contact other, String name) {
    int number = peers.size();
    var peer = new Peer(name, other);
    peers.add(peer);
    numbers.put(other.id(), number);
    if (other.host() == contact.host()) {
      try {
        peer.board = JobBoard.open(Path.of(other.directory()), 1);
        peer.watchman = new Watchman(peer.board, Watchman.OUTSIDER, 1, settings.peerTimeout);
      } catch (UncheckedIOException _) {
        declareGone(number, true, "has stopped: its directory " + other.directory() + " is gone");
      }
    }
    return number;
  }

  public void declareGone(int number, boolean dead, String cause) {
    Peer peer = peers.get(number);
    if (peer.departure == null) {
      peer.departure = new Departure(number, dead, "(" + peer.name + ") " + cause);
      doorbell.ring();
    }
  }

  @Override
  public String nameOf(int peer) {
    return peers.get(peer).name;
  }

  @Override
  public Network network() {
    return network;
  }

  /** RDMA would pass TLS by. */
  @Override
  public boolean allows(int peer, Backend backend) {
    return peers.get(peer).contact.host() == contact.host()
        || (backend == Backend.LIBFABRIC && !contact.door().tls());
  }

  @Override
  public long hostId() {
    return contact.host();
  }

  @Override
  public Doorbell doorbell() {
    return doorbell;
  }

  @Override
  public Link connect(int number) {
    if (number == SELF) {
      return RingLink.toSelf(doorbell);
    }
    Peer peer = peers.get(number);
    JobBoard theirs = peer.board;
    if (theirs == null || !contact.sharesMemory() || !peer.contact.sharesMemory()) {
      return network.connect(peer.contact.id(), () -> Optional.of(peer.contact.door()));
    }
    return node.connect(
        new IpcNode.Neighbour(
            peer.contact.id(),
            driverOf(peer.contact),
            () -> theirs.isRunning(0),
            theirs.doorbell(0)));
  }

  @Override
  public @Nullable Departure departureOf(int number) {
    Peer peer = peers.get(number);
    Departure posted =
        peer.departure != null || peer.board == null ? null : peer.board.departureOf(0);
    if (posted != null) {
      declareGone(number, posted.dead(), posted.dead() ? posted.cause() : "has shut down");
    }
    return peer.departure;
  }

  @Override
  public void service(long nowNs, Listener listener) {
    board.beat(0);
    Departure own = board.departureOf(0);
    // Read first and reported last, so that a link which a peer made before it went is seen.
    List<Departure> departures = new ArrayList<>(0);
    for (int number = SELF + 1; number < peers.size(); number++) {
      Peer peer = peers.get(number);
      if (own != null) {
        declareGone(number, true, "has given this node up, which " + own.cause());
      }
      if (!peer.reported && peer.watchman != null) {
        peer.watchman.watch(nowNs);
      }
      if (!peer.reported && departureOf(number) != null) {
        peer.reported = true;
        departures.add(requireNonNull(peer.departure));
      }
    }
    node.service(callers::add);
    network.service(callers::add);
    for (int id : callers.isEmpty() ? List.<Integer>of() : List.copyOf(callers)) {
      Integer number = numbers.get(id);
      if (number != null && callers.remove(id)) {
        listener.arrived(number);
      }
    }
    departures.forEach(listener::departed);
    if (!departures.isEmpty()) {
      JobDirectory.reclaimAbandoned();
    }
  }

  @Override
  public void abort(String cause) {
    board.declareDead(0, cause);
  }

  @Override
  public void close() {
    try (directory;
        board;
        node;
        network) {
      board.leave(0);
    } finally {
      peers.stream().flatMap(peer -> Stream.ofNullable(peer.board)).forEach(JobBoard::close);
    }
  }

  private static Path driverOf(Contact endpoint) {
    return Path.of(endpoint.directory(), "aeron");
  }
}
