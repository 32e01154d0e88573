package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.net.Network;
import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Connects the ranks of a job on one host by Aeron IPC, with no port open; or, if told to, over
 * loopback.
 */
public final class HostTransport implements WakingTransport {
  private final Settings.Placement placement;
  private final JobBoard board;
  private final Doorbell doorbell;
  private final @Nullable IpcNode node;
  private final @Nullable Network network;
  private final HeartbeatMonitor monitor;
  private final BitSet reported = new BitSet();

  public HostTransport(Settings.Placement placement, Settings settings) {
    this.placement = placement;
    int rank = placement.rank();
    this.board = JobBoard.open(placement.jobDirectory(), placement.size());
    this.doorbell = board.doorbell(rank);
    this.monitor = new HeartbeatMonitor(board, rank, placement.size(), settings.peerTimeout);
    try {
      Network.Carrier carrier = settings.network.carrier();
      boolean ipc = carrier == Network.Carrier.AUTO;
      MemoryBudget.checkRoomForDriver(placement.jobDirectory());
      long room = board.agreeOnRoom(MemoryBudget.freeBytes(placement.jobDirectory()));
      int termBytes = MemoryBudget.termBytes(room, placement.size(), carrier, settings.termBytes);
      this.node = ipc ? new IpcNode(rank, directoryOf(rank), termBytes) : null;
      this.network =
          ipc
              ? null
              : LoopbackNetwork.open(
                  placement, settings.network.withTermBytes(termBytes), doorbell);
    } catch (RuntimeException failure) {
      board.declareDead(rank, "could not start its links: " + failure);
      board.close();
      throw failure;
    }
    board.join(rank);
  }

  @Override
  public Doorbell doorbell() {
    return network == null ? doorbell : network.doorbell();
  }

  @Override
  public @Nullable Network network() {
    return network;
  }

  @Override
  public Link connect(int peer) {
    if (peer == placement.rank()) {
      return RingLink.toSelf(doorbell);
    }
    if (network != null) {
      return network.connect(
          peer, () -> LoopbackNetwork.find(placement, peer), () -> monitor.missesHeartbeatOf(peer));
    }
    return requireNonNull(node)
        .connect(
            new IpcNode.Neighbour(
                peer, directoryOf(peer), () -> board.isRunning(peer), board.doorbell(peer)));
  }

  @Override
  public @Nullable Departure departureOf(int peer) {
    return board.departureOf(peer);
  }

  @Override
  public void service(long nowNs, Listener listener) {
    monitor.watch(nowNs);
    // Read first and reported last, so that a link which a rank made before it went is seen.
    List<Departure> departures = new ArrayList<>(0);
    for (int rank = reported.nextClearBit(0);
        rank < placement.size();
        rank = reported.nextClearBit(rank + 1)) {
      Departure departure = board.departureOf(rank);
      if (departure != null) {
        reported.set(rank);
        departures.add(departure);
      }
    }
    if (network != null) {
      network.service(listener::arrived);
    } else {
      requireNonNull(node).service(listener::arrived);
    }
    departures.forEach(listener::departed);
  }

  @Override
  public void abort(String cause) {
    board.declareDead(placement.rank(), cause);
  }

  @Override
  public void close() {
    try (board;
        node;
        network) {
      board.leave(placement.rank());
    }
  }

  private Path directoryOf(int rank) {
    return placement.jobDirectory().resolve("rank-" + rank);
  }
}
