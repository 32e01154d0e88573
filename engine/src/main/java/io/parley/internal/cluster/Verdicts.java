package io.parley.internal.cluster;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.MemberStatus;
import org.jspecify.annotations.Nullable;

/**
 * Turns the cluster's events into verdicts on nodes. Being unreachable is none, until it has lasted
 * for the peer timeout; so no downing provider is needed. A verdict is final.
 */
final class Verdicts {
  static final int REMEMBERED = 4096;

  /** {@code cause} follows the node's name in a sentence. */
  record Verdict(NodeId node, boolean dead, String cause) {}

  private final Duration timeout;
  private final Consumer<Verdict> onVerdict;
  private final Map<NodeId, Long> unreachableNs = new HashMap<>();
  private final Map<NodeId, Verdict> given = new Recent<>(REMEMBERED);

  Verdicts(Duration timeout, Consumer<Verdict> onVerdict) {
    this.timeout = timeout;
    this.onVerdict = onVerdict;
  }

  @Nullable Verdict on(NodeId node) {
    return given.get(node);
  }

  void hear(ClusterEvent.ClusterDomainEvent event) {
    if (event instanceof ClusterEvent.MemberRemoved removed) {
      boolean left = removed.previousStatus().equals(MemberStatus.exiting());
      NodeId node = NodeId.of(removed.member().uniqueAddress());
      give(
          new Verdict(node, !left, left ? "has left the cluster" : "was removed from the cluster"));
    } else if (event instanceof ClusterEvent.UnreachableMember unreachable) {
      unreachableNs.putIfAbsent(NodeId.of(unreachable.member().uniqueAddress()), 0L);
    } else if (event instanceof ClusterEvent.ReachableMember reachable) {
      unreachableNs.remove(NodeId.of(reachable.member().uniqueAddress()));
    }
  }

  /**
   * Counts ticks, since time in which this node was stopped itself says nothing about others.
   *
   * @param heard whether this node hears another's heartbeats itself, or knows it to be paused. The
   *     cluster goes by any one member's word, which a member that has been cut off since cannot
   *     take back.
   */
  void tick(long tickNs, Predicate<NodeId> heard) {
    unreachableNs.replaceAll((node, soFar) -> heard.test(node) ? 0 : soFar + tickNs);
    Map.copyOf(unreachableNs)
        .forEach(
            (node, soFar) -> {
              if (soFar > timeout.toNanos()) {
                give(
                    new Verdict(
                        node,
                        true,
                        "was unreachable for " + timeout.toMillis() + " ms (parley.peer-timeout)"));
              }
            });
  }

  void give(Verdict verdict) {
    unreachableNs.remove(verdict.node);
    if (given.putIfAbsent(verdict.node, verdict) == null) {
      onVerdict.accept(verdict);
    }
  }
}
