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
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Connects an endpoint to peers on its host by Aeron IPC, and to any others by its {@link Network}.
 * Its subclasses know who the peers are, and which have gone. Used under the endpoint's lock.
 */
public abstract sealed class HostTransport<P extends HostTransport.Peer> implements WakingTransport
    permits RankTransport, NodeTransport {
  /** Several times the largest group, whose members may all call before its roster has come. */
  private static final int MAX_CALLERS = 4096;

  /** With room to spare, how long a cluster takes to find a silent node unreachable. */
  static final Duration UNREACHABLE_AFTER = Duration.ofSeconds(15);

  /** How to reach a peer. */
  static class Peer {
    final LinkIds ids;
    final String name;
    final long host;
    final Callable<Optional<ListenAddress>> address;

    /** Null unless its frames go through this host's memory. */
    IpcNode.@Nullable Neighbour neighbour;

    /** Null unless it is a neighbour, or this endpoint. */
    @Nullable MemorySegment slots;

    BooleanSupplier isPaused = () -> false;

    Peer(LinkIds ids, String name, long host, Callable<Optional<ListenAddress>> address) {
      this.ids = ids;
      this.name = name;
      this.host = host;
      this.address = address;
    }

    /** It has this Aeron driver and this slot of a board. */
    void becomeNeighbour(Path driver, JobBoard board, int slot, @Nullable MemorySegment itsSlots) {
      neighbour =
          new IpcNode.Neighbour(
              ids.theirs(), ids.own(), driver, () -> board.isRunning(slot), board.doorbell(slot));
      slots = itsSlots;
    }
  }

  /** What a transport has opened, which is released in reverse. */
  static final class Resources {
    final Deque<AutoCloseable> opened = new ArrayDeque<>();

    <T extends AutoCloseable> T own(T resource) {
      opened.push(resource);
      return resource;
    }
  }

  /** What a subclass opens for its endpoint: a board with its monitor, and some kinds of link. */
  record Parts(
      HeartbeatMonitor monitor,
      @Nullable IpcNode ipc,
      @Nullable RingLinks rings,
      @Nullable Network network,
      Resources resources) {}

  final JobBoard board;
  final Map<Integer, P> peers = new HashMap<>();

  private final int self;
  private final Parts parts;
  private final Doorbell doorbell;
  private final Map<Integer, Integer> numbersById = new HashMap<>();

  /** Ids that have made a link, and were not yet introduced. */
  private final SequencedSet<Integer> callers = new LinkedHashSet<>();

  private final IntConsumer noteCaller = callers::add;

  /** No number is used twice, since a group may outlive the record of one of its members. */
  private int nextNumber;

  HostTransport(int self, Parts parts) {
    this.self = self;
    this.parts = parts;
    this.board = parts.monitor.board;
    this.doorbell = parts.network == null ? board.doorbell(self) : parts.network.doorbell();
  }

  /** Does the subclass's periodic work, and returns the departures that are yet to be reported. */
  abstract List<Departure> watchPeers(long nowNs, Listener listener);

  @Override
  public String nameOf(int peer) {
    Peer known = peers.get(peer);
    return known == null ? "a former node" : known.name;
  }

  @Override
  public @Nullable Network network() {
    return parts.network;
  }

  /** RDMA to another host is refused under TLS, since it would not be encrypted. */
  @Override
  public boolean allows(int peer, Backend backend) {
    Peer known = peers.get(peer);
    return known != null
        && (known.host == hostOf(self)
            || (backend == Backend.LIBFABRIC
                && !requireNonNull(parts.network).listenAddress().tls()));
  }

  @Override
  public @Nullable String ownSilence() {
    return parts.monitor.ownSilence(System.nanoTime());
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
    Peer peer = requireNonNull(peers.get(number));
    if (peer.neighbour == null) {
      return requireNonNull(parts.network).connect(peer.ids, peer.address, peer.isPaused);
    }
    return parts.rings != null
        ? parts.rings.connect(self, number)
        : requireNonNull(parts.ipc).connect(peer.neighbour);
  }

  /** With no news it allocates nothing for a rank, which a heap that has just filled would fail. */
  @Override
  public void service(long nowNs, Listener listener) {
    parts.monitor.watch(nowNs);
    // Departures are read before arrivals and reported after them, so no link from a departed peer
    // is missed.
    List<Departure> departures = watchPeers(nowNs, listener);
    reportArrivals(listener);
    for (int i = 0; i < departures.size(); i++) {
      listener.departed(departures.get(i));
    }
  }

  @Override
  public void abort(String cause) {
    board.declareDead(self, cause);
  }

  @Override
  public void close() {
    try {
      board.leave(self);
    } finally {
      CloseHelper.closeAll(parts.resources.opened);
    }
  }

  /** Returns the peer's number. */
  final int add(P peer) {
    int number = nextNumber;
    nextNumber = Math.incrementExact(number);
    peers.put(number, peer);
    numbersById.put(peer.ids.theirs(), number);
    return number;
  }

  /** Refuses, and returns false, while the peer's link is still being read. */
  final boolean tryToRemove(int number) {
    int id = requireNonNull(peers.get(number)).ids.theirs();
    if ((parts.ipc != null && parts.ipc.isLinkedTo(id))
        || (parts.network != null && parts.network.isLinkedTo(id))) {
      return false;
    }
    peers.remove(number);
    if (numbersById.remove(id, number)) {
      release(id);
    }
    return true;
  }

  private void reportArrivals(Listener listener) {
    if (parts.ipc != null) {
      parts.ipc.service(noteCaller);
    }
    if (parts.network != null) {
      parts.network.service(noteCaller);
    }
    for (Integer rank;
        parts.rings != null && (rank = parts.rings.arrivalsAt(self).poll()) != null; ) {
      callers.add(rank);
    }
    if (callers.isEmpty()) {
      return;
    }
    for (int id : List.copyOf(callers)) {
      Integer number = numbersById.get(id);
      if (number != null && callers.remove(id)) {
        listener.arrived(number);
      }
    }
    while (callers.size() > MAX_CALLERS) {
      release(callers.removeFirst());
    }
  }

  private void release(int id) {
    if (parts.ipc != null) {
      parts.ipc.release(id);
    }
    if (parts.network != null) {
      parts.network.release(id);
    }
  }
}
