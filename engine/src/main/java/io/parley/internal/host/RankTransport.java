package io.parley.internal.host;

import io.parley.internal.aeron.IpcNode;
import io.parley.internal.link.Departure;
import io.parley.internal.net.LinkIds;
import io.parley.internal.net.Network;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Encoding;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The transport of a launched job's rank. Its peers are known at the start, and numbered by rank.
 * Those of a host share one board, and open no port unless the job has other hosts or a network
 * link is forced.
 */
public final class RankTransport extends HostTransport<HostTransport.Peer> {
  private final Duration peerTimeout;
  private final boolean spansHosts;

  /** Peers whose departure is yet to be reported. */
  private final Set<Integer> present = new LinkedHashSet<>();

  private long verdictsSeen = -1;

  /** {@code rings} is null unless the ranks here are threads of this JVM, and are to use those. */
  public RankTransport(
      Path directory, Site site, int rank, Settings settings, @Nullable RingLinks rings) {
    this(directory, site, rank, settings, open(directory, site, rank, settings, rings));
  }

  private RankTransport(Path directory, Site site, int rank, Settings settings, Parts parts) {
    super(rank, parts);
    HeartbeatMonitor monitor = parts.monitor();
    this.peerTimeout = settings.peerTimeout;
    this.spansHosts = site.spansHosts();
    int place = 0;
    for (int each = 0; each < site.size(); each++) {
      int other = each;
      var peer =
          new Peer(
              LinkIds.of(rank, other, 0),
              "rank " + other,
              site.hostOf(other),
              () -> board.addressOf(other));
      peer.isPaused =
          site.isHere(other) ? () -> monitor.missesHeartbeatOf(other) : () -> board.isPaused(other);
      if (site.isHere(other) && !settings.link.forcesNetwork()) {
        peer.becomeNeighbour(
            directory.resolve("rank-" + other), board, other, board.slotsOf(place++));
      }
      present.add(add(peer));
    }
    board.join(rank);
  }

  /** A rank's own host tells all the others of its end. */
  @Override
  public boolean sharesVerdictOn(int peer) {
    return !board.isUnreachable(peer);
  }

  @Override
  public boolean isAbsent(int peer) {
    return board.isAbsent(peer);
  }

  @Override
  public long longestDetectionNs() {
    return spansHosts ? peerTimeout.plus(UNREACHABLE_AFTER).toNanos() : super.longestDetectionNs();
  }

  @Override
  public @Nullable Departure departureOf(int number) {
    return board.departureOf(number);
  }

  @Override
  List<Departure> watchPeers(long nowNs, Listener listener) {
    long verdicts = board.verdicts();
    if (verdicts == verdictsSeen) {
      return List.of();
    }
    verdictsSeen = verdicts;
    List<Departure> departures =
        present.stream().flatMap(rank -> Stream.ofNullable(departureOf(rank))).toList();
    departures.forEach(departure -> present.remove(departure.peer()));
    return departures;
  }

  private static Parts open(
      Path directory, Site site, int rank, Settings settings, @Nullable RingLinks rings) {
    var resources = new Resources();
    JobBoard board = resources.own(JobBoard.open(directory, site));
    var monitor = new HeartbeatMonitor(board, rank, site.ranksHere, settings.peerTimeout);
    boolean forced = settings.link.forcesNetwork();
    IpcNode ipc = null;
    Network network = null;
    try {
      Path driver = MemoryBudget.roomForDriver(directory, "rank-" + rank);
      long room = board.agreeOnRoom(MemoryBudget.freeBytes(directory));
      int termBytes =
          MemoryBudget.termBytes(room, site.ranksHere.size(), settings.link, settings.termBytes);
      if (!forced && rings == null) {
        ipc = resources.own(new IpcNode(driver, termBytes));
      }
      if (forced || site.spansHosts()) {
        network =
            resources.own(
                new Network(
                    networkOptions(site, settings, termBytes),
                    rank,
                    () -> MemoryBudget.roomForDriver(directory, "udp-" + rank),
                    board.doorbell(rank)));
        board.setAddress(rank, Encoding.toBytes(network.listenAddress()::write));
      }
    } catch (RuntimeException failure) {
      board.declareDead(rank, "could not start its links: " + failure);
      CloseHelper.quietCloseAll(resources.opened);
      throw failure;
    }
    return new Parts(monitor, ipc, rings, network, resources);
  }

  private static Network.Options networkOptions(Site site, Settings settings, int termBytes) {
    return Network.Options.of(
        settings,
        termBytes,
        site.address,
        site.address,
        site.secret,
        settings.tls.encrypts(site.spansHosts()) ? site.keys : null);
  }
}
