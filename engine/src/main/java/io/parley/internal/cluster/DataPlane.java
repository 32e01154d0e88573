package io.parley.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Group;
import io.parley.internal.host.Contact;
import io.parley.internal.host.NodeTransport;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Sessions;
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
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A node's data plane: one endpoint, shared by all its groups and fetches, and its sessions with
 * other nodes. Thread-safe, through the endpoint's lock.
 */
public final class DataPlane {
  static final String GAVE_UP = "has given this node up, which ";
  private static final String LOST_LINK = "is cut off: its connection was lost";

  /** Another node. */
  private static final class Acquaintance {
    final Contact contact;

    /** Why each side ended its last session, as the other should put it. */
    String ownCause = LOST_LINK;

    String theirCause = LOST_LINK;

    Acquaintance(Contact contact) {
      this.contact = contact;
    }
  }

  public final Endpoint endpoint;

  private final NodeId self;
  private final NodeTransport transport;
  private final Lending lending;

  private final Sessions<NodeId> sessions = new Sessions<>(new SessionPeers());
  private final Map<NodeId, Acquaintance> acquaintances = new HashMap<>();

  /**
   * A roster may name a node that has gone since, and that was never introduced or is forgotten.
   */
  private final Map<NodeId, Verdicts.Verdict> verdicts = new Recent<>(Verdicts.REMEMBERED);

  /** The node of each peer that the transport remembers. */
  private final Map<Integer, NodeId> nodes = new HashMap<>();

  /** Blocks while it starts. */
  DataPlane(
      NodeId self,
      ActorHost host,
      Settings settings,
      Network.Options network,
      int jobRank,
      Lending.Offers offers) {
    this.self = self;
    this.transport = new NodeTransport(settings, network, self.toString());
    this.endpoint = Endpoints.embedded(host, settings, transport, jobRank);
    this.lending =
        endpoint.locked(
            () -> {
              var opened = new Lending(endpoint.messenger(), NodeTransport.SELF, offers);
              endpoint.messenger().contexts.stopExpecting();
              return opened;
            });
  }

  /** Not yet started. {@code into} is exactly as large as what is claimed. */
  public Operation fetch(int owner, byte[] claim, Layout into) {
    return lending.fetch(owner, Layout.of(claim), into);
  }

  Contact contact() {
    return transport.contact();
  }

  boolean knows(NodeId node) {
    return endpoint.locked(() -> acquaintances.containsKey(node));
  }

  /** Returns the peer of the present session with the node. */
  int introduce(NodeId node, Contact contact) {
    return whileOpen(
        () -> {
          if (node.equals(self)) {
            return NodeTransport.SELF;
          }
          acquaintances.putIfAbsent(node, new Acquaintance(contact));
          return sessions.peerOf(node);
        });
  }

  /** {@link Sessions#NO_PEER} unless the node has agreed to the present session. */
  int agreedPeerOf(NodeId node) {
    return node.equals(self)
        ? NodeTransport.SELF
        : endpoint.locked(
            () -> endpoint.isClosed() ? Sessions.NO_PEER : sessions.agreedPeerOf(node));
  }

  Control.Greeting greetingFor(NodeId node) {
    return whileOpen(
        () -> {
          Acquaintance known = acquaintances.get(node);
          int session = known == null ? 0 : sessions.numberFor(node);
          return new Control.Greeting(contact(), session, known == null ? "" : known.ownCause);
        });
  }

  void hear(NodeId node, Control.Greeting greeting, boolean answering) {
    ifOpen(
        () -> {
          if (!node.equals(self)) {
            acquaintances.computeIfAbsent(node, _ -> new Acquaintance(greeting.contact()))
                    .theirCause =
                greeting.cause();
            sessions.hear(node, greeting.session(), answering);
          }
        });
  }

  List<NodeId> toRedial() {
    return endpoint.locked(
        () ->
            endpoint.isClosed()
                ? List.of()
                : sessions.toRedial().stream()
                    .filter(node -> !verdicts.containsKey(node))
                    .toList());
  }

  /**
   * If this node itself is declared dead, its endpoint aborts, which fails all its groups and
   * fetches.
   */
  void departed(Verdicts.Verdict verdict) {
    NodeId node = verdict.node();
    if (!node.equals(self)) {
      ifOpen(
          () -> {
            verdicts.put(node, verdict);
            sessions
                .openPeersOf(node)
                .forEach(peer -> transport.declareGone(peer, verdict.dead(), verdict.cause()));
            forgetIfGone(node);
          });
    } else if (verdict.dead()) {
      Thread.ofVirtual()
          .name("parley-abort")
          .start(() -> endpoint.teardown().abort(verdict.cause()));
    }
  }

  /** The verdict on the node is lifted. */
  void returned(NodeId node) {
    ifOpen(() -> verdicts.remove(node));
  }

  void noteLeaving(NodeId node) {
    ifOpen(() -> sessions.openPeersOf(node).forEach(transport::noteLeaving));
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

  /** By node, for its latest session that has a channel. */
  Map<String, String> channelStates() {
    return endpoint.locked(
        () -> {
          var named = new TreeMap<String, String>();
          new TreeMap<>(new Survey(endpoint.messenger()).channelStates())
              .forEach((peer, state) -> named.put(transport.nameOf(peer), state));
          return named;
        });
  }

  /** A closed transport has unmapped its boards. */
  private <T> T whileOpen(Supplier<T> action) {
    return endpoint.locked(
        () -> {
          if (endpoint.isClosed()) {
            throw new Refusal(ClusterNode.STOPPING);
          }
          return action.get();
        });
  }

  private void ifOpen(Runnable action) {
    endpoint.run(
        () -> {
          if (!endpoint.teardown().isDisposed()) {
            action.run();
          }
        });
  }

  private boolean hasFinalVerdict(NodeId node) {
    Verdicts.Verdict verdict = verdicts.get(node);
    return verdict != null && verdict.isFinal();
  }

  private void onForgotten(int peer) {
    forgetIfGone(requireNonNull(nodes.remove(peer)));
  }

  private void forgetIfGone(NodeId node) {
    if (hasFinalVerdict(node) && !nodes.containsValue(node)) {
      sessions.forget(node);
      acquaintances.remove(node);
    }
  }

  private final class SessionPeers implements Sessions.Peers<NodeId> {
    @Override
    public int open(NodeId node, int session) {
      int peer =
          transport.introduce(
              new NodeTransport.Introduction(
                  node.toString(),
                  requireNonNull(acquaintances.get(node)).contact,
                  session,
                  DataPlane.this::onForgotten));
      nodes.put(peer, node);
      Verdicts.Verdict verdict = verdicts.get(node);
      if (verdict != null) {
        transport.declareGone(peer, verdict.dead(), verdict.cause());
      }
      return peer;
    }

    @Override
    public boolean isCut(int peer) {
      NodeId node = nodes.get(peer);
      if (node == null) {
        return true;
      }
      Departure verdict = transport.departureOf(peer);
      Departure lost = verdict != null ? verdict : endpoint.messenger().peers.departureOf(peer);
      if (lost == null || !lost.dead() || transport.hasStopped(peer) || hasFinalVerdict(node)) {
        return false;
      }
      requireNonNull(acquaintances.get(node)).ownCause =
          verdict == null ? LOST_LINK : GAVE_UP + "it had not heard from for parley.peer-timeout";
      return true;
    }

    @Override
    public void supersede(int peer) {
      Acquaintance known = acquaintances.get(nodes.get(peer));
      transport.supersede(peer, known == null ? LOST_LINK : known.theirCause);
    }
  }
}
