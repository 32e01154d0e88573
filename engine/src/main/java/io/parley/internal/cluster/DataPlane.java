package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.host.Contact;
import io.parley.internal.host.HostTransport;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.membership.Membership;
import io.parley.internal.net.Network;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Survey;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A node's data plane: one endpoint, shared by all its groups and fetches. Thread-safe. */
public final class DataPlane {
  public final Endpoint endpoint;
  private final NodeId self;
  private final HostTransport transport;
  private final Lending lending;
  private final Pauses pauses;
  private final Map<NodeId, Integer> peers = new HashMap<>();

  /**
   * A roster may name a node that has gone since, and that was never introduced or is forgotten.
   */
  private final Map<NodeId, Verdicts.Verdict> strangersGone = new Recent<>(Verdicts.REMEMBERED);

  /** From the transport, which holds the endpoint's lock and so must not take this object's. */
  private final Queue<Verdicts.Verdict> forgotten = new ConcurrentLinkedQueue<>();

  /** Blocks while it starts. */
  DataPlane(
      NodeId self,
      ActorHost host,
      Settings settings,
      Network.Options network,
      int jobRank,
      OpenOffers offers,
      Pauses pauses) {
    this.pauses = pauses;
    this.self = self;
    this.transport = new HostTransport(settings, network, self.toString());
    this.endpoint = Endpoints.embedded(host, settings, transport, jobRank);
    this.lending =
        endpoint.locked(
            () -> {
              var opened = new Lending(endpoint.messenger(), HostTransport.SELF, offers);
              endpoint.messenger().contexts.stopExpecting();
              return opened;
            });
    peers.put(self, HostTransport.SELF);
  }

  Contact contact() {
    return transport.contact();
  }

  synchronized boolean knows(NodeId node) {
    dropForgotten();
    return peers.containsKey(node);
  }

  /** Returns the node's number at this endpoint. */
  synchronized int introduce(NodeId node, Contact contact) {
    dropForgotten();
    Integer known = peers.get(node);
    if (known != null) {
      return known;
    }
    var introduction =
        new HostTransport.Introduction(
            node.toString(),
            contact,
            () -> pauses.isPaused(node),
            gone ->
                forgotten.add(
                    new Verdicts.Verdict(
                        node, gone.dead(), gone.dead() ? "has died" : "has left")));
    int peer = endpoint.locked(() -> transport.introduce(introduction));
    peers.put(node, peer);
    Optional.ofNullable(strangersGone.remove(node)).ifPresent(this::departed);
    return peer;
  }

  /**
   * If this node itself is declared dead, its endpoint aborts, which fails all its groups and
   * fetches.
   */
  synchronized void departed(Verdicts.Verdict verdict) {
    Integer peer = peers.get(verdict.node());
    if (peer == null) {
      strangersGone.put(verdict.node(), verdict);
    } else if (peer != HostTransport.SELF) {
      endpoint.run(() -> transport.declareGone(peer, verdict.dead(), verdict.cause()));
    } else if (verdict.dead()) {
      Thread.ofVirtual()
          .name("parley-abort")
          .start(() -> endpoint.teardown().abort(verdict.cause()));
    }
  }

  Group groupOf(Control.Commit roster) {
    List<Control.Bid> members = roster.members();
    int[] numbers =
        members.stream().mapToInt(member -> introduce(member.from(), member.contact())).toArray();
    return Group.named(
        roster.roster(), numbers, members.stream().map(Control.Bid::from).toList().indexOf(self));
  }

  void disown(Control.Commit roster) {
    Group group = groupOf(roster);
    endpoint.run(
        () -> {
          var membership = new Membership(endpoint.messenger(), group, _ -> {});
          membership.announceLeaving();
          membership.close();
        });
  }

  /** The owner must have been introduced. */
  Operation startFetch(Capability capability, Layout into) {
    Integer owner;
    synchronized (this) {
      owner = peers.get(capability.owner().id());
    }
    if (owner == null) {
      throw new ClusterNode.Refusal(
          new Failure(
              Failure.Kind.PEER_FAILED,
              -1,
              "its owner (" + capability.owner().id() + ") has gone"));
    }
    return endpoint.start(lending.fetch(owner, Layout.of(capability.proof()), into));
  }

  Map<String, String> channelStates() {
    return endpoint.locked(
        () -> {
          var named = new TreeMap<String, String>();
          new Survey(endpoint.messenger())
              .channelStates()
              .forEach((peer, state) -> named.put(transport.nameOf(peer), state));
          return named;
        });
  }

  private void dropForgotten() {
    for (Verdicts.Verdict verdict; (verdict = forgotten.poll()) != null; ) {
      peers.remove(verdict.node());
      strangersGone.put(verdict.node(), verdict);
    }
  }
}
