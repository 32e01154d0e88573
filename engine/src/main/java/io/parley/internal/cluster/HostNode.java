package io.parley.internal.cluster;

import io.parley.internal.host.Site;
import io.parley.internal.net.Network;
import io.parley.internal.net.PeerTimeout;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;

/**
 * One host's node in the cluster of a launched job. It finds the hosts that this one cannot reach,
 * of which the launcher knows nothing as long as it reaches both.
 */
public final class HostNode {
  private static final Duration TICK = Duration.ofMillis(250);

  private final Site site;
  private final Settings settings;
  private final ActorSystem<?> system;

  /** Blocks for the seconds that Artery takes to start. */
  public HostNode(Site site, Settings settings) throws IOException {
    this.site = site;
    this.settings = settings;
    Network.Options network =
        Network.Options.of(settings, settings.termBytes, site.address, site.address, "", null);
    this.system =
        JobCluster.start(
            network.advertisedHost(),
            network.bindAddress(),
            settings.ports,
            site.keys,
            Integer.toString(site.host));
  }

  /** Where the other nodes reach it. */
  public InetSocketAddress address() {
    return InetSocketAddress.createUnresolved(
        system.address().getHost().orElseThrow(), system.address().getPort().orElseThrow());
  }

  /**
   * Joins, and then watches for ever. {@code onLost} is told once of a host, with a cause that
   * follows "rank 3 ...".
   */
  public void watch(InetSocketAddress firstHost, BiConsumer<Integer, String> onLost) {
    JobCluster.join(system, firstHost);
    Cluster cluster = Cluster.get(system);
    Set<Integer> met = new HashSet<>();
    Set<Integer> reached = new HashSet<>();
    // A node takes seconds to start, however short the peer timeout is.
    var joining = new PeerTimeout(settings.joinTimeout.plus(settings.peerTimeout), () -> false);
    Map<Integer, PeerTimeout> silences = new HashMap<>();
    IntStream.range(0, site.hosts())
        .filter(host -> host != site.host)
        .forEach(
            host ->
                silences.put(
                    host, new PeerTimeout(settings.peerTimeout, () -> reached.contains(host))));
    while (!silences.isEmpty()) {
      LockSupport.parkNanos(TICK.toNanos());
      reached.clear();
      ClusterEvent.CurrentClusterState state = cluster.state();
      for (Member member : state.getMembers()) {
        int host = hostOf(member);
        met.add(host);
        // The cluster goes by any one member's word, so this node's own ears come first.
        if (!state.getUnreachable().contains(member)
            || (cluster.failureDetector().isMonitoring(member.address())
                && cluster.failureDetector().isAvailable(member.address()))) {
          reached.add(host);
        }
      }
      boolean late = joining.hasRunOut();
      for (var silence : List.copyOf(silences.entrySet())) {
        int host = silence.getKey();
        if (met.contains(host) ? silence.getValue().hasRunOut() : late) {
          onLost.accept(
              host,
              met.contains(host)
                  ? "is on a host that was unreachable for "
                      + settings.peerTimeout.toMillis()
                      + " ms (parley.peer-timeout)"
                  : "is on a host that this one never met through the job's cluster at "
                      + firstHost.getHostString()
                      + ":"
                      + firstHost.getPort()
                      + "; open every port of parley.port-range");
          silences.remove(host);
        }
      }
    }
  }

  /** Pekko adds a role for the data centre. */
  private static int hostOf(Member member) {
    return member.getRoles().stream()
        .filter(role -> role.matches("\\d+"))
        .mapToInt(Integer::parseInt)
        .findFirst()
        .orElseThrow();
  }
}
