package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.net.LinkIds;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.settings.Settings;
import io.parley.internal.wire.Backend;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Connects an endpoint to peers on its host by Aeron IPC, and to any others by its {@link Network}.
 * Used under the endpoint's lock.
 *
 * <p>The ranks of a job on one host are known at the start. They share one board, so a verdict is
 * everyone's, and they open no port unless a network link is forced. The peers of a cluster node
 * are introduced as they come. Each node has a board of one slot, which its neighbours watch.
 */
public final class HostTransport implements WakingTransport {
  /** A node's number for itself. */
  public static final int SELF = 0;

  /**
   * How many peers that have gone a node remembers, with their boards if they were on this host.
   */
  public static final int REMEMBERED = 256;

  /** Several times the largest group, whose members may all call before its roster has come. */
  private static final int MAX_CALLERS = 4096;

  /** With room to spare, how long a cluster takes to find a silent node unreachable. */
  private static final Duration UNREACHABLE_AFTER = Duration.ofSeconds(15);

  private static final String LONG_GONE = "has gone, and been forgotten";

  /**
   * A session with a node, as the control plane knows it.
   *
   * @param isPaused whether it is known to be unable to answer for now. Any thread may ask
   * @param onForgotten takes its number when that goes out of use, and must not block
   */
  public record Introduction(
      String name,
      Contact contact,
      int session,
      BooleanSupplier isPaused,
      IntConsumer onForgotten) {}

  private static final class Peer {
    final LinkIds ids;

    final String name;
    final Callable<Optional<ListenAddress>> address;

    /** Null unless its frames go by IPC. */
    IpcNode.@Nullable Neighbour neighbour;

    /** Null unless its frames go by IPC too. */
    @Nullable MemorySegment slots;

    /** Watches its own board, if it is a node on this host. */
    @Nullable HeartbeatMonitor monitor;

    BooleanSupplier isPaused = () -> false;
    IntConsumer onForgotten = _ -> {};
    long host;

    /** The verdict on it. */
    @Nullable Departure departure;

    /** Set once its node has been heard from in a later session. */
    @Nullable Departure superseded;

    boolean leaving;

    /** Whether it has shut down or its process has ended, as its host shows. */
    boolean stopped;

    Peer(LinkIds ids, String name, Callable<Optional<ListenAddress>> address) {
      this.ids = ids;
      this.name = name;
      this.address = address;
    }
  }

  private final Settings settings;
  private final int self;
  private final JobBoard board;
  private final HeartbeatMonitor monitor;
  private final @Nullable IpcNode ipc;
  private final @Nullable Network network;
  private final Doorbell doorbell;

  /** Null in a job, where nobody is introduced. */
  private final @Nullable Contact contact;

  /** What {@link #close} releases, the latest first. */
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  private final Map<Integer, Peer> peers = new HashMap<>();
  private final Map<Integer, Integer> numbersById = new HashMap<>();

  /** Peers whose departure is yet to be reported, and the others, oldest first. */
  private final Set<Integer> present = new LinkedHashSet<>();

  private final Set<Integer> gone = new LinkedHashSet<>();

  /** Forgotten peers to which the endpoint has made a channel again. */
  private final Set<Integer> recalled = new HashSet<>();

  /** Ids that have made a link, and were not yet introduced. */
  private final SequencedSet<Integer> callers = new LinkedHashSet<>();

  /** No number is used twice, since a group may outlive the record of one of its members. */
  private int nextNumber = SELF;

  /** For a rank of a job on one host. A peer's number is its rank. */
  public HostTransport(Settings.Placement placement, Settings settings) {
    Path directory = placement.jobDirectory();
    this.settings = settings;
    this.self = placement.rank();
    this.contact = null;
    this.board = own(JobBoard.open(directory, placement.size()));
    this.monitor = new HeartbeatMonitor(board, self, placement.size(), settings.peerTimeout);
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "rank-" + self);
      long room = board.agreeOnRoom(MemoryBudget.freeBytes(directory));
      int termBytes =
          MemoryBudget.termBytes(room, placement.size(), settings.link, settings.termBytes);
      boolean forced = settings.link.forcesNetwork();
      this.ipc = forced ? null : own(new IpcNode(driver, termBytes));
      this.network =
          forced
              ? own(LoopbackNetwork.open(placement, settings, termBytes, board.doorbell(self)))
              : null;
    } catch (RuntimeException failure) {
      board.declareDead(self, "could not start its links: " + failure);
      CloseHelper.quietCloseAll(opened);
      throw failure;
    }
    this.doorbell = network == null ? board.doorbell(self) : network.doorbell();
    for (int number = 0; number < placement.size(); number++) {
      int rank = number;
      var peer =
          new Peer(
              LinkIds.of(self, rank, 0),
              "rank " + rank,
              () -> LoopbackNetwork.find(placement, rank));
      peer.isPaused = () -> monitor.missesHeartbeatOf(rank);
      if (ipc != null) {
        peer.neighbour = neighbour(peer.ids, directory.resolve("rank-" + rank), board, rank);
        peer.slots = board.slotsOf(rank);
      }
      present.add(add(peer));
    }
    board.join(self);
  }

  /** For a node of a cluster. */
  public HostTransport(Settings settings, Network.Options options, String name) {
    Path directory = own(JobDirectory.create(1)).path();
    int id = (int) Secrets.one();
    this.settings = settings;
    this.self = SELF;
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "aeron");
      this.board = own(JobBoard.open(directory, 1));
      this.ipc = own(new IpcNode(driver, settings.termBytes));
      this.network =
          own(
              new Network(
                  options,
                  id,
                  () -> MemoryBudget.roomForDriver(directory, "udp"),
                  board.doorbell(self)));
      this.contact =
          new Contact(
              id,
              ThisHost.id(),
              directory.toString(),
              !options.link().forcesNetwork(),
              network.listenAddress());
    } catch (RuntimeException failure) {
      CloseHelper.quietCloseAll(opened);
      throw failure;
    }
    this.monitor = new HeartbeatMonitor(board, self, 1, settings.peerTimeout);
    this.doorbell = network.doorbell();
    var own = new Peer(LinkIds.of(id, id, 0), name, Optional::empty);
    own.slots = contact.sharesMemory() ? board.slotsOf(self) : null;
    own.host = contact.host();
    add(own);
    board.join(self);
  }

  /** How other nodes reach this one. Any thread may ask. */
  public Contact contact() {
    return requireNonNull(contact);
  }

  /** Tells a node of another, and returns the new peer's number. */
  public int introduce(Introduction introduction) {
    Contact other = introduction.contact;
    var peer =
        new Peer(
            LinkIds.of(contact().id(), other.id(), introduction.session),
            introduction.name,
            () -> Optional.of(other.listenAddress()));
    peer.isPaused = introduction.isPaused;
    peer.onForgotten = introduction.onForgotten;
    peer.host = other.host();
    int number = add(peer);
    present.add(number);
    if (peer.host == contact().host()) {
      try {
        JobBoard theirs = JobBoard.open(Path.of(other.directory()), 1);
        var watching =
            new HeartbeatMonitor(theirs, HeartbeatMonitor.OUTSIDER, 1, settings.peerTimeout);
        peer.monitor = watching;
        peer.isPaused = () -> watching.missesHeartbeatOf(0);
        if (contact().sharesMemory() && other.sharesMemory()) {
          peer.neighbour = neighbour(peer.ids, Path.of(other.directory(), "aeron"), theirs, 0);
          peer.slots = theirs.slotsOf(0);
        }
      } catch (UncheckedIOException _) {
        peer.stopped = true;
        declareGone(number, true, "has stopped: its directory " + other.directory() + " is gone");
      }
    }
    return number;
  }

  /** A node's own verdict on a peer. */
  public void declareGone(int number, boolean dead, String cause) {
    Peer peer = peers.get(number);
    if (peer != null && peer.departure == null) {
      peer.departure = new Departure(number, dead, "(" + peer.name + ") " + cause);
      doorbell.ring();
    }
  }

  /** Ends a session whose node lives on. That is no verdict. */
  public void supersede(int number, String cause) {
    Peer peer = peers.get(number);
    if (peer != null && peer.superseded == null) {
      peer.superseded = Departure.died(number, "(" + peer.name + ") " + cause);
      doorbell.ring();
    }
  }

  public void noteLeaving(int number) {
    Optional.ofNullable(peers.get(number)).ifPresent(peer -> peer.leaving = true);
  }

  /** Whether no later session can follow this peer's. */
  public boolean hasStopped(int number) {
    Departure _ = departureOf(number);
    return holds(number, peer -> peer.stopped);
  }

  @Override
  public boolean isLeaving(int number) {
    return holds(number, peer -> peer.leaving);
  }

  @Override
  public boolean hasOutlivedLink(int number) {
    return holds(number, peer -> peer.superseded != null);
  }

  @Override
  public String nameOf(int peer) {
    Peer known = peers.get(peer);
    return known == null ? "a former node" : known.name;
  }

  @Override
  public @Nullable Network network() {
    return network;
  }

  /** RDMA to another host is refused under TLS, since it would not be encrypted. */
  @Override
  public boolean allows(int peer, Backend backend) {
    if (contact == null) {
      return true;
    }
    Peer known = peers.get(peer);
    return known != null
        && (known.host == contact.host()
            || (backend == Backend.LIBFABRIC && !contact.listenAddress().tls()));
  }

  /** Ranks read one board, but each node declares others dead by its own timeouts. */
  @Override
  public boolean sharesVerdicts() {
    return contact == null;
  }

  @Override
  public long longestDetectionNs() {
    return sharesVerdicts()
        ? WakingTransport.super.longestDetectionNs()
        : settings.peerTimeout.plus(UNREACHABLE_AFTER).toNanos();
  }

  @Override
  public @Nullable MemorySegment slotsOf(int number) {
    Peer peer = peers.get(number);
    return peer == null ? null : peer.slots;
  }

  @Override
  public Runnable wakerOf(int number) {
    IpcNode.Neighbour neighbour = requireNonNull(peers.get(number)).neighbour;
    return requireNonNull(neighbour).doorbell()::ring;
  }

  @Override
  public long hostOf(int number) {
    Peer peer = peers.get(number);
    return peer == null ? 0 : peer.host;
  }

  @Override
  public Doorbell doorbell() {
    return doorbell;
  }

  @Override
  public Link connect(int number) throws LinkException {
    if (number == self) {
      return RingLink.toSelf(doorbell);
    }
    Peer peer = peers.get(number);
    if (peer == null) {
      recalled.add(number);
      throw new LinkException("it " + LONG_GONE);
    }
    return peer.neighbour != null
        ? requireNonNull(ipc).connect(peer.neighbour)
        : requireNonNull(network).connect(peer.ids, peer.address, peer.isPaused);
  }

  @Override
  public @Nullable Departure departureOf(int number) {
    if (sharesVerdicts()) {
      return board.departureOf(number);
    }
    Peer peer = peers.get(number);
    if (peer == null) {
      return Departure.died(number, LONG_GONE);
    }
    Departure posted =
        peer.departure != null || peer.monitor == null ? null : peer.monitor.board.departureOf(0);
    if (posted != null) {
      peer.stopped = true;
      declareGone(number, posted.dead(), posted.dead() ? posted.cause() : "has shut down");
    }
    return peer.departure;
  }

  @Override
  public void service(long nowNs, Listener listener) {
    monitor.watch(nowNs);
    if (!sharesVerdicts()) {
      forgetOldest(listener);
      watchNodes(nowNs);
    }
    // Departures are read before arrivals and reported after them, so no link from a departed peer
    // is missed.
    List<Departure> departures = new ArrayList<>(0);
    for (Iterator<Integer> each = present.iterator(); each.hasNext(); ) {
      Departure departure = endOf(each.next());
      if (departure != null) {
        each.remove();
        gone.add(departure.peer());
        departures.add(departure);
      }
    }
    reportArrivals(listener);
    departures.forEach(listener::departed);
    if (!departures.isEmpty() && !sharesVerdicts()) {
      JobDirectory.reclaimAbandoned();
    }
  }

  @Override
  public void abort(String cause) {
    board.declareDead(self, cause);
  }

  @Override
  public void close() {
    peers.values().stream()
        .flatMap(peer -> Stream.ofNullable(peer.monitor))
        .forEach(watching -> opened.addLast(watching.board));
    try {
      board.leave(self);
    } finally {
      CloseHelper.closeAll(opened);
    }
  }

  private <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  private int add(Peer peer) {
    int number = nextNumber;
    nextNumber = Math.incrementExact(number);
    peers.put(number, peer);
    numbersById.put(peer.ids.theirs(), number);
    return number;
  }

  private boolean holds(int number, Predicate<Peer> condition) {
    Peer peer = peers.get(number);
    return peer != null && condition.test(peer);
  }

  private @Nullable Departure endOf(int number) {
    Departure verdict = departureOf(number);
    return verdict != null ? verdict : requireNonNull(peers.get(number)).superseded;
  }

  private void watchNodes(long nowNs) {
    for (int number : present) {
      HeartbeatMonitor watching = requireNonNull(peers.get(number)).monitor;
      if (watching != null) {
        watching.watch(nowNs);
        if (watching.silence != null) {
          declareGone(number, true, watching.silence);
        }
      }
    }
  }

  private void reportArrivals(Listener listener) {
    if (ipc != null) {
      ipc.service(callers::add);
    }
    if (network != null) {
      network.service(callers::add);
    }
    for (int id : callers.isEmpty() ? List.<Integer>of() : List.copyOf(callers)) {
      Integer number = numbersById.get(id);
      if (number != null && callers.remove(id)) {
        listener.arrived(number);
      }
    }
    while (callers.size() > MAX_CALLERS) {
      release(callers.removeFirst());
    }
  }

  /** A peer whose link is still being read stays until that has closed. */
  private void forgetOldest(Listener listener) {
    for (Iterator<Integer> each = gone.iterator(); gone.size() > REMEMBERED && each.hasNext(); ) {
      int number = each.next();
      Peer peer = requireNonNull(peers.get(number));
      if (!requireNonNull(ipc).isLinkedTo(peer.ids.theirs())
          && !requireNonNull(network).isLinkedTo(peer.ids.theirs())) {
        each.remove();
        peers.remove(number);
        if (numbersById.remove(peer.ids.theirs(), number)) {
          release(peer.ids.theirs());
        }
        if (peer.monitor != null) {
          peer.monitor.board.close();
        }
        peer.onForgotten.accept(number);
        listener.forgotten(number);
      }
    }
    if (!recalled.isEmpty()) {
      List<Integer> again = List.copyOf(recalled);
      recalled.clear();
      again.forEach(listener::forgotten);
    }
  }

  private void release(int id) {
    if (ipc != null) {
      ipc.release(id);
    }
    if (network != null) {
      network.release(id);
    }
  }

  private static IpcNode.Neighbour neighbour(LinkIds ids, Path driver, JobBoard board, int slot) {
    return new IpcNode.Neighbour(
        ids.theirs(), ids.own(), driver, () -> board.isRunning(slot), board.doorbell(slot));
  }
}
