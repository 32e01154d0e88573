package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.net.LinkIds;
import io.parley.internal.net.Network;
import io.parley.internal.rdma.Secrets;
import io.parley.internal.settings.Settings;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The transport of a cluster's node. Its peers are introduced as they come, and forgotten some time
 * after they go. Each node has a board of one slot, which its neighbours watch.
 */
public final class NodeTransport extends HostTransport<NodeTransport.Node> {
  /** A node's number for itself. */
  public static final int SELF = 0;

  /**
   * How many peers that have gone a node remembers, with their boards if they were on this host.
   */
  public static final int REMEMBERED = 256;

  private static final String LONG_GONE = "has gone, and been forgotten";

  /**
   * A session with a node, as the control plane knows it.
   *
   * @param onForgotten takes its number when that goes out of use, and must not block
   */
  public record Introduction(String name, Contact contact, int session, IntConsumer onForgotten) {}

  /** One session with a node. */
  static final class Node extends Peer {
    final IntConsumer onForgotten;

    /** Watches its own board, if it is on this host. */
    @Nullable HeartbeatMonitor monitor;

    /** The verdict on it. */
    @Nullable Departure departure;

    /** Set once its node has been heard from in a later session. */
    @Nullable Departure superseded;

    boolean leaving;

    /** Whether it has shut down or its process has ended, as its host shows. */
    boolean stopped;

    Node(int ownId, Introduction introduction) {
      super(
          LinkIds.of(ownId, introduction.contact.id(), introduction.session),
          introduction.name,
          introduction.contact.host(),
          () -> Optional.of(introduction.contact.listenAddress()));
      this.onForgotten = introduction.onForgotten;
    }
  }

  private record Opened(Parts parts, Contact contact) {}

  private final Duration peerTimeout;
  private final Contact contact;

  /** Peers whose departure is yet to be reported, and the others, oldest first. */
  private final Set<Integer> present = new LinkedHashSet<>();

  private final Set<Integer> gone = new LinkedHashSet<>();

  /** Forgotten peers to which the endpoint has made a channel again. */
  private final Set<Integer> recalled = new HashSet<>();

  public NodeTransport(Settings settings, Network.Options options, String name) {
    this(settings, name, open(settings, options));
  }

  private NodeTransport(Settings settings, String name, Opened opened) {
    super(SELF, opened.parts);
    this.peerTimeout = settings.peerTimeout;
    this.contact = opened.contact;
    var self = new Node(contact.id(), new Introduction(name, contact, 0, _ -> {}));
    self.slots = contact.sharesMemory() ? board.slotsOf(SELF) : null;
    add(self);
    board.join(SELF);
  }

  /** How other nodes reach this one. Any thread may ask. */
  public Contact contact() {
    return contact;
  }

  /** Tells this node of another, and returns the new peer's number. */
  public int introduce(Introduction introduction) {
    Contact other = introduction.contact;
    var peer = new Node(contact.id(), introduction);
    int number = add(peer);
    present.add(number);
    if (peer.host == contact.host()) {
      try {
        JobBoard theirs = JobBoard.open(Path.of(other.directory()), 1, 1);
        var watching =
            new HeartbeatMonitor(theirs, HeartbeatMonitor.OUTSIDER, List.of(SELF), peerTimeout);
        peer.monitor = watching;
        peer.isPaused = () -> watching.missesHeartbeatOf(SELF);
        if (contact.sharesMemory() && other.sharesMemory()) {
          peer.becomeNeighbour(
              Path.of(other.directory(), "aeron"), theirs, SELF, theirs.slotsOf(SELF));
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
    Node peer = peers.get(number);
    if (peer != null && peer.departure == null) {
      peer.departure = new Departure(number, dead, "(" + peer.name + ") " + cause);
      doorbell().ring();
    }
  }

  /** Ends a session whose node lives on. That is no verdict. */
  public void supersede(int number, String cause) {
    Node peer = peers.get(number);
    if (peer != null && peer.superseded == null) {
      peer.superseded = Departure.died(number, "(" + peer.name + ") " + cause);
      doorbell().ring();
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

  /** Each node goes by its own timeouts. */
  @Override
  public boolean sharesVerdictOn(int peer) {
    return false;
  }

  @Override
  public long longestDetectionNs() {
    return peerTimeout.plus(UNREACHABLE_AFTER).toNanos();
  }

  @Override
  public Link connect(int number) throws LinkException {
    if (!peers.containsKey(number)) {
      recalled.add(number);
      throw new LinkException("it " + LONG_GONE);
    }
    return super.connect(number);
  }

  @Override
  public @Nullable Departure departureOf(int number) {
    Node peer = peers.get(number);
    if (peer == null) {
      return Departure.died(number, LONG_GONE);
    }
    Departure posted =
        peer.departure != null || peer.monitor == null
            ? null
            : peer.monitor.board.departureOf(SELF);
    if (posted != null) {
      peer.stopped = true;
      declareGone(number, posted.dead(), posted.dead() ? posted.cause() : "has shut down");
    }
    return peer.departure;
  }

  @Override
  public void service(long nowNs, Listener listener) {
    int before = present.size();
    super.service(nowNs, listener);
    if (present.size() < before) {
      JobDirectory.reclaimAbandoned();
    }
  }

  @Override
  public void close() {
    try {
      super.close();
    } finally {
      CloseHelper.closeAll(
          peers.values().stream()
              .flatMap(peer -> Stream.ofNullable(peer.monitor))
              .map(watching -> watching.board)
              .toList());
    }
  }

  @Override
  List<Departure> watchPeers(long nowNs, Listener listener) {
    forgetOldest(listener);
    List<Departure> departures = new ArrayList<>(0);
    for (Iterator<Integer> each = present.iterator(); each.hasNext(); ) {
      Departure departure = watch(each.next(), nowNs);
      if (departure != null) {
        each.remove();
        gone.add(departure.peer());
        departures.add(departure);
      }
    }
    return departures;
  }

  /** Returns how the session ended, if it has. */
  private @Nullable Departure watch(int number, long nowNs) {
    Node peer = requireNonNull(peers.get(number));
    HeartbeatMonitor watching = peer.monitor;
    if (watching != null) {
      watching.watch(nowNs);
      if (watching.silence != null) {
        declareGone(number, true, watching.silence);
      }
    }
    Departure verdict = departureOf(number);
    return verdict != null ? verdict : peer.superseded;
  }

  private void forgetOldest(Listener listener) {
    for (Iterator<Integer> each = gone.iterator(); gone.size() > REMEMBERED && each.hasNext(); ) {
      int number = each.next();
      Node peer = requireNonNull(peers.get(number));
      if (tryToRemove(number)) {
        each.remove();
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

  private boolean holds(int number, Predicate<Node> condition) {
    Node peer = peers.get(number);
    return peer != null && condition.test(peer);
  }

  private static Opened open(Settings settings, Network.Options options) {
    var resources = new Resources();
    Path directory = resources.own(JobDirectory.forNode()).path();
    int id = (int) Secrets.one();
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "aeron");
      JobBoard board = resources.own(JobBoard.open(directory, 1, 1));
      IpcNode ipc = resources.own(new IpcNode(driver, settings.termBytes));
      Network network =
          resources.own(
              new Network(
                  options,
                  id,
                  () -> MemoryBudget.roomForDriver(directory, "udp"),
                  board.doorbell(SELF)));
      var monitor = new HeartbeatMonitor(board, SELF, List.of(SELF), settings.peerTimeout);
      return new Opened(
          new Parts(monitor, ipc, null, network, resources),
          new Contact(
              id,
              ThisHost.id(),
              directory.toString(),
              !options.link().forcesNetwork(),
              network.listenAddress()));
    } catch (RuntimeException failure) {
      CloseHelper.quietCloseAll(resources.opened);
      throw failure;
    }
  }
}
