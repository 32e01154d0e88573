package io.parley.internal.link;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Lets two nodes dial again. A peer's departure is final, so each life of their link is a
 * <em>session</em> with a peer of its own at both ends, and no frame of one can reach another.
 *
 * <p>A node whose session is cut moves on to the next number, and says its number until it hears
 * the same. Whoever hears a higher number takes that. These words may be lost, repeated or late.
 *
 * @param <N> what names a node
 */
public final class Sessions<N> {
  public static final int NO_PEER = -1;

  /** The endpoint's side of sessions. */
  public interface Peers<N> {
    /** Makes the peer for a session, whose links meet only those of the same number. */
    int open(N node, int session);

    /** Whether it has been lost, although its node may live. */
    boolean isCut(int peer);

    /** Its node has been heard from in a later session. It departs, if it has not yet. */
    void supersede(int peer);
  }

  private static final class Session {
    int number;

    /** Made at first need, since a node that has gone never answers. */
    int peer = NO_PEER;

    boolean agreed;

    /** Those of earlier numbers, until the node has been heard from again. */
    final List<Integer> formerPeers = new ArrayList<>();

    void moveTo(int later) {
      if (peer != NO_PEER) {
        formerPeers.add(peer);
      }
      number = later;
      peer = NO_PEER;
      agreed = false;
    }
  }

  private final Peers<N> peers;
  private final Map<N, Session> byNode = new LinkedHashMap<>();

  public Sessions(Peers<N> peers) {
    this.peers = peers;
  }

  /** The number to tell the node. */
  public int numberFor(N node) {
    return current(node).number;
  }

  /** The peer of the present session, which the node may yet replace. */
  public int peerOf(N node) {
    Session session = current(node);
    if (session.peer == NO_PEER) {
      session.peer = peers.open(node, session.number);
    }
    return session.peer;
  }

  /** {@link #NO_PEER} until the node has answered with the present number. */
  public int agreedPeerOf(N node) {
    Session session = byNode.containsKey(node) ? current(node) : null;
    return session != null && session.agreed ? session.peer : NO_PEER;
  }

  /**
   * The node has said its number.
   *
   * @param answering whether it answers this node, and so has made its own peer. If not, answer it
   *     with {@link #numberFor}
   */
  public void hear(N node, int number, boolean answering) {
    Session session = current(node);
    if (number > session.number) {
      session.moveTo(number);
    }
    if (session.peer == NO_PEER) {
      session.peer = peers.open(node, session.number);
    }
    if (number == session.number) {
      session.formerPeers.forEach(peers::supersede);
      session.formerPeers.clear();
      session.agreed |= answering;
    }
  }

  /** The nodes that may still believe in a session which is cut here, and so must be told. */
  public List<N> toRedial() {
    return byNode.keySet().stream().filter(node -> !current(node).formerPeers.isEmpty()).toList();
  }

  /** Those that a verdict on the node applies to. */
  public List<Integer> openPeersOf(N node) {
    Session session = byNode.getOrDefault(node, new Session());
    return Stream.concat(session.formerPeers.stream(), Stream.of(session.peer))
        .filter(peer -> peer != NO_PEER)
        .toList();
  }

  /** For a node that has gone for good. */
  public void forget(N node) {
    byNode.remove(node);
  }

  private Session current(N node) {
    Session session = byNode.computeIfAbsent(node, _ -> new Session());
    if (session.peer != NO_PEER && peers.isCut(session.peer)) {
      session.moveTo(session.number + 1);
    }
    return session;
  }
}
