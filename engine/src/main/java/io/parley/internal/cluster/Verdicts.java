package io.parley.internal.cluster;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pekko.actor.Address;
import org.apache.pekko.cluster.ClusterEvent;
import org.apache.pekko.cluster.MemberStatus;
import org.jspecify.annotations.Nullable;

/**
 * Turns the cluster's events into verdicts on nodes. Being unreachable is none, until it has lasted
 * for the peer timeout; so no downing provider is needed. That verdict is lifted when the node is
 * heard from again, and any other is final.
 */
final class Verdicts {
  static final int REMEMBERED = 4096;

  /** {@code cause} follows the node's name in a sentence. */
  record Verdict(NodeId node, boolean dead, boolean isFinal, String cause) {
    Verdict(NodeId node, boolean dead, String cause) {
      this(node, dead, true, cause);
    }
  }

  private final Duration timeout;
  private final Consumer<Verdict> onVerdict;
  private final Consumer<NodeId> onLifted;
  private final Map<NodeId, Long> unreachableNs = new HashMap<>();
  private final Map<NodeId, Verdict> given = new Recent<>(REMEMBERED);

  Verdicts(Duration timeout, Consumer<Verdict> onVerdict, Consumer<NodeId> onLifted) {
    this.timeout = timeout;
    this.onVerdict = onVerdict;
    this.onLifted = onLifted;
  }

  @Nullable Verdict on(NodeId node) {
    return given.get(node);
  }

  @Nullable Verdict latestAt(Address address) {
    return given.values().stream()
        .filter(verdict -> verdict.node.address().equals(address))
        .reduce((_, later) -> later)
        .orElse(null);
  }

  boolean isUnreachable(NodeId node) {
    return unreachableNs.containsKey(node);
  }

  /** The node is reachable, as far as this one can tell. */
  void lift(NodeId node) {
    Verdict verdict = given.get(node);
    if (verdict != null && !verdict.isFinal) {
      given.remove(node);
      unreachableNs.replace(node, 0L);
      onLifted.accept(node);
    }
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
      NodeId node = NodeId.of(reachable.member().uniqueAddress());
      unreachableNs.remove(node);
      lift(node);
    }
  }

  /**
   * Counts ticks, since time in which this node was stopped itself says nothing about others.
   *
   * @param heard whether this node hears another's heartbeats itself. The cluster goes by any one
   *     member's word, which a member that has been cut off since cannot take back.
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
                        false,
                        "was unreachable for " + timeout.toMillis() + " ms (parley.peer-timeout)"));
              }
            });
  }

  void give(Verdict verdict) {
    Verdict standing = given.get(verdict.node);
    if (verdict.isFinal) {
      unreachableNs.remove(verdict.node);
    }
    if (standing == null || (verdict.isFinal && !standing.isFinal)) {
      given.put(verdict.node, verdict);
      onVerdict.accept(verdict);
    }
  }
}
