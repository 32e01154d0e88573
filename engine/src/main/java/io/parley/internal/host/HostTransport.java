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
import io.parley.internal.util.Encoding;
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
 * <p>The ranks of a launched job are known at the start. Those of a host share one board, and open
 * no port unless the job has other hosts or a network link is forced. The peers of a cluster node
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
   * @param onForgotten takes its number when that goes out of use, and must not block
   */
  public record Introduction(String name, Contact contact, int session, IntConsumer onForgotten) {}

  private static final class Peer {
    final LinkIds ids;

    final String name;
    final Callable<Optional<ListenAddress>> address;

    /** Null unless its frames go through this host's memory. */
    IpcNode.@Nullable Neighbour neighbour;

    /** Null unless it is a neighbour, or this endpoint. */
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
  private final @Nullable RingLinks rings;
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

  private final boolean spansHosts;
  private long verdictsSeen = -1;

  /**
   * For a rank of a launched job. A peer's number is its rank.
   *
   * @param rings null unless the ranks here are threads of this JVM, and are to use those
   */
  public HostTransport(
      Path directory, Site site, int rank, Settings settings, @Nullable RingLinks rings) {
    this.settings = settings;
    this.self = rank;
    this.contact = null;
    this.rings = rings;
    this.spansHosts = site.spansHosts();
    this.board = own(JobBoard.open(directory, site));
    this.monitor = new HeartbeatMonitor(board, self, site.ranksHere, settings.peerTimeout);
    boolean forced = settings.link.forcesNetwork();
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "rank-" + self);
      long room = board.agreeOnRoom(MemoryBudget.freeBytes(directory));
      int termBytes =
          MemoryBudget.termBytes(room, site.ranksHere.size(), settings.link, settings.termBytes);
      this.ipc = forced || rings != null ? null : own(new IpcNode(driver, termBytes));
      this.network = forced || spansHosts ? listen(directory, site, termBytes) : null;
    } catch (RuntimeException failure) {
      board.declareDead(self, "could not start its links: " + failure);
      CloseHelper.quietCloseAll(opened);
      throw failure;
    }
    this.doorbell = network == null ? board.doorbell(self) : network.doorbell();
    int place = 0;
    for (int each = 0; each < site.size(); each++) {
      int other = each;
      var peer =
          new Peer(LinkIds.of(self, other, 0), "rank " + other, () -> board.addressOf(other));
      peer.host = site.hostOf(other);
      peer.isPaused =
          site.isHere(other) ? () -> monitor.missesHeartbeatOf(other) : () -> board.isPaused(other);
      if (site.isHere(other) && !forced) {
        peer.neighbour = neighbour(peer.ids, directory.resolve("rank-" + other), board, other);
        peer.slots = board.slotsOf(place++);
      }
      present.add(add(peer));
    }
    board.join(self);
  }

  /** For a node of a cluster. */
  public HostTransport(Settings settings, Network.Options options, String name) {
    Path directory = own(JobDirectory.forNode()).path();
    int id = (int) Secrets.one();
    this.settings = settings;
    this.self = SELF;
    this.rings = null;
    this.spansHosts = true;
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "aeron");
      this.board = own(JobBoard.open(directory, 1, 1));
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
    this.monitor = new HeartbeatMonitor(board, self, List.of(0), settings.peerTimeout);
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

    peer.onForgotten = introduction.onForgotten;
    peer.host = other.host();
    int number = add(peer);
    present.add(number);
    if (peer.host == contact().host()) {
      try {
        JobBoard theirs = JobBoard.open(Path.of(other.directory()), 1, 1);
        var watching =
            new HeartbeatMonitor(
                theirs, HeartbeatMonitor.OUTSIDER, List.of(0), settings.peerTimeout);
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
    Peer known = peers.get(peer);
    return known != null
        && (known.host == hostOf(self)
            || (backend == Backend.LIBFABRIC && !requireNonNull(network).listenAddress().tls()));
  }

  /** A rank's own host tells all the others of its end, but each node goes by its own timeouts. */
  @Override
  public boolean sharesVerdictOn(int peer) {
    return isRank() && !board.isUnreachable(peer);
  }

  @Override
  public boolean isAbsent(int peer) {
    return isRank() && board.isAbsent(peer);
  }

  @Override
  public long longestDetectionNs() {
    return spansHosts
        ? settings.peerTimeout.plus(UNREACHABLE_AFTER).toNanos()
        : WakingTransport.super.longestDetectionNs();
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
    if (peer.neighbour == null) {
      return requireNonNull(network).connect(peer.ids, peer.address, peer.isPaused);
    }
    return rings != null
        ? rings.connect(self, number)
        : requireNonNull(ipc).connect(peer.neighbour);
  }

  @Override
  public @Nullable Departure departureOf(int number) {
    if (isRank()) {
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
    if (!isRank()) {
      forgetOldest(listener);
      watchNodes(nowNs);
    }
    // Departures are read before arrivals and reported after them, so no link from a departed peer
    // is missed.
    List<Departure> departures = new ArrayList<>(0);
    long verdicts = board.verdicts();
    boolean mayHaveGone = !isRank() || verdicts != verdictsSeen;
    for (Iterator<Integer> each = present.iterator(); mayHaveGone && each.hasNext(); ) {
      Departure departure = endOf(each.next());
      if (departure != null) {
        each.remove();
        gone.add(departure.peer());
        departures.add(departure);
      }
    }
    verdictsSeen = verdicts;
    reportArrivals(listener);
    departures.forEach(listener::departed);
    if (!departures.isEmpty() && !isRank()) {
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

  private boolean isRank() {
    return contact == null;
  }

  /** Opens a rank's port, and posts its address. */
  private Network listen(Path directory, Site site, int termBytes) {
    var options =
        Network.Options.of(
            settings,
            termBytes,
            site.address,
            site.address,
            site.secret,
            settings.tls.encrypts(spansHosts) ? site.keys : null);
    Network listening =
        own(
            new Network(
                options,
                self,
                () -> MemoryBudget.roomForDriver(directory, "udp-" + self),
                board.doorbell(self)));
    board.setAddress(self, Encoding.toBytes(listening.listenAddress()::write));
    return listening;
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
    for (Integer rank; rings != null && (rank = rings.arrivalsAt(self).poll()) != null; ) {
      callers.add(rank);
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
