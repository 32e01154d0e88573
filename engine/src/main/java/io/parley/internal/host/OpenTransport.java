package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.settings.Settings;
import io.parley.internal.wire.Backend;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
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

  /** How many peers that have gone keep their record, and their board if they were on this host. */
  public static final int REMEMBERED = 256;

  /** Several times the largest group, whose members may all call before its roster has come. */
  private static final int MAX_CALLERS = 4096;

  /** With room to spare, how long a cluster takes to find a silent node unreachable. */
  private static final Duration UNREACHABLE_AFTER = Duration.ofSeconds(15);

  private static final String LONG_GONE = "has gone, and been forgotten";

  /**
   * A peer, as the control plane knows it.
   *
   * @param isPaused whether it is known to be unable to answer for now. Any thread may ask
   * @param onForgotten takes its departure when its number goes out of use, and must not block
   */
  public record Introduction(
      String name, Contact contact, BooleanSupplier isPaused, Consumer<Departure> onForgotten) {}

  private static final class Peer {
    final int number;
    final String name;
    final Contact contact;
    final Introduction introduction;
    @Nullable JobBoard board;
    @Nullable HeartbeatMonitor monitor;
    @Nullable Departure departure;

    Peer(int number, Introduction introduction) {
      this.number = number;
      this.name = introduction.name;
      this.contact = introduction.contact;
      this.introduction = introduction;
    }
  }

  private final Settings settings;
  private final JobDirectory directory = JobDirectory.create(1);
  private final Contact contact;
  private final Network network;
  private final JobBoard board;
  private final Doorbell doorbell;
  private final IpcNode node;
  private final Map<Integer, Peer> peers = new HashMap<>();
  private final Map<Integer, Integer> numbers = new HashMap<>();

  /** Peers whose departure is yet to be reported, and the others, oldest first. */
  private final Set<Peer> present = new LinkedHashSet<>();

  private final Set<Peer> gone = new LinkedHashSet<>();

  /** Numbers of forgotten peers to which the endpoint has made a channel again. */
  private final Set<Integer> recalled = new HashSet<>();

  /** Ids that have made a link, and were not yet introduced. */
  private final SequencedSet<Integer> callers = new LinkedHashSet<>();

  /** No number is used twice, since a group may outlive the record of one of its members. */
  private int lastNumber = SELF;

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
              network.listenAddress());
      this.node = new IpcNode(id, driverOf(contact), settings.termBytes);
    } catch (RuntimeException failure) {
      CloseHelper.quietCloseAll(opened);
      throw failure;
    }
    this.doorbell = network.doorbell();
    board.join(0);
    peers.put(SELF, new Peer(SELF, new Introduction(name, contact, () -> false, _ -> {})));
  }

  /** Any thread may ask. */
  public Contact contact() {
    return contact;
  }

  /** Returns the new peer's number. */
  public int introduce(Introduction introduction) {
    Contact other = introduction.contact;
    int number = Math.incrementExact(lastNumber);
    lastNumber = number;
    var peer = new Peer(number, introduction);
    peers.put(number, peer);
    present.add(peer);
    numbers.put(other.id(), number);
    if (other.host() == contact.host()) {
      try {
        peer.board = JobBoard.open(Path.of(other.directory()), 1);
        peer.monitor =
            new HeartbeatMonitor(peer.board, HeartbeatMonitor.OUTSIDER, 1, settings.peerTimeout);
      } catch (UncheckedIOException _) {
        declareGone(number, true, "has stopped: its directory " + other.directory() + " is gone");
      }
    }
    return number;
  }

  public void declareGone(int number, boolean dead, String cause) {
    Peer peer = peers.get(number);
    if (peer != null && peer.departure == null) {
      peer.departure = new Departure(number, dead, "(" + peer.name + ") " + cause);
      doorbell.ring();
    }
  }

  @Override
  public String nameOf(int peer) {
    Peer known = peers.get(peer);
    return known == null ? "a former node" : known.name;
  }

  @Override
  public Network network() {
    return network;
  }

  /** RDMA would pass TLS by. */
  @Override
  public boolean allows(int peer, Backend backend) {
    Peer known = peers.get(peer);
    return known != null
        && (known.contact.host() == contact.host()
            || (backend == Backend.LIBFABRIC && !contact.listenAddress().tls()));
  }

  /** Each node gives others up by its own timeouts. */
  @Override
  public boolean sharesVerdicts() {
    return false;
  }

  @Override
  public long longestDetectionNs() {
    return settings.peerTimeout.plus(UNREACHABLE_AFTER).toNanos();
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
  public Link connect(int number) throws LinkException {
    if (number == SELF) {
      return RingLink.toSelf(doorbell);
    }
    Peer peer = peers.get(number);
    if (peer == null) {
      recalled.add(number);
      throw new LinkException("it " + LONG_GONE);
    }
    JobBoard theirs = peer.board;
    if (theirs == null || !contact.sharesMemory() || !peer.contact.sharesMemory()) {
      HeartbeatMonitor monitor = peer.monitor;
      return network.connect(
          peer.contact.id(),
          () -> Optional.of(peer.contact.listenAddress()),
          monitor == null ? peer.introduction.isPaused : () -> monitor.missesHeartbeatOf(0));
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
    if (peer == null) {
      return Departure.died(number, LONG_GONE);
    }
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
    forgetOldest(listener);
    // Read first and reported last, so that a link which a peer made before it went is seen.
    List<Departure> departures = new ArrayList<>(0);
    for (Iterator<Peer> each = present.iterator(); each.hasNext(); ) {
      Peer peer = each.next();
      if (own != null) {
        declareGone(peer.number, true, "has given this node up, which " + own.cause());
      }
      if (peer.monitor != null) {
        peer.monitor.watch(nowNs);
      }
      Departure departure = departureOf(peer.number);
      if (departure != null) {
        each.remove();
        gone.add(peer);
        departures.add(departure);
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
    while (callers.size() > MAX_CALLERS) {
      release(callers.removeFirst());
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
      peers.values().stream()
          .flatMap(peer -> Stream.ofNullable(peer.board))
          .forEach(JobBoard::close);
    }
  }

  /** A peer whose link is still being read stays until that has closed. */
  private void forgetOldest(Listener listener) {
    for (Iterator<Peer> each = gone.iterator(); gone.size() > REMEMBERED && each.hasNext(); ) {
      Peer peer = each.next();
      int id = peer.contact.id();
      if (!node.isLinkedTo(id) && !network.isLinkedTo(id)) {
        each.remove();
        peers.remove(peer.number);
        if (numbers.remove(id, peer.number)) {
          release(id);
        }
        CloseHelper.close(peer.board);
        peer.introduction.onForgotten.accept(requireNonNull(peer.departure));
        listener.forgotten(peer.number);
      }
    }
    if (!recalled.isEmpty()) {
      List<Integer> again = List.copyOf(recalled);
      recalled.clear();
      again.forEach(listener::forgotten);
    }
  }

  private void release(int id) {
    node.release(id);
    network.release(id);
  }

  private static Path driverOf(Contact endpoint) {
    return Path.of(endpoint.directory(), "aeron");
  }
}
