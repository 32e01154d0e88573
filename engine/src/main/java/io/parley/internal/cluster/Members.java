package io.parley.internal.cluster;

import io.parley.internal.rdma.Secrets;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.Member;
import org.jspecify.annotations.Nullable;

/** What the application's cluster knows of its members. A system without one is alone. */
final class Members {
  private final ActorSystem<?> system;
  private final @Nullable Cluster cluster;

  Members(ActorSystem<?> system) {
    this.system = system;
    this.cluster = system.settings().classicSettings().HasCluster() ? Cluster.get(system) : null;
  }

  NodeId identifySelf() {
    return cluster == null
        ? new NodeId(system.address(), Secrets.one())
        : NodeId.of(cluster.selfUniqueAddress());
  }

  void subscribe(ActorRef<ClusterEvent.ClusterDomainEvent> listener) {
    if (cluster != null) {
      cluster.subscribe(
          Adapter.toClassic(listener),
          ClusterEvent.initialStateAsEvents(),
          ClusterEvent.MemberRemoved.class,
          ClusterEvent.ReachabilityEvent.class);
    }
  }

  Stream<NodeId> all() {
    return cluster == null ? Stream.empty() : idsOf(cluster.state().getMembers());
  }

  boolean contains(NodeId node) {
    return all().anyMatch(node::equals);
  }

  /** Applications see this a moment before its event comes. */
  boolean isReachable(NodeId node) {
    return cluster != null
        && contains(node)
        && idsOf(cluster.state().getUnreachable()).noneMatch(node::equals);
  }

  /** Whether this node gets the other's heartbeats itself. */
  boolean hears(NodeId other) {
    return cluster != null
        && cluster.failureDetector().isMonitoring(other.address())
        && cluster.failureDetector().isAvailable(other.address());
  }

  private static Stream<NodeId> idsOf(Iterable<Member> members) {
    return StreamSupport.stream(members.spliterator(), false)
        .map(member -> NodeId.of(member.uniqueAddress()));
  }
}
