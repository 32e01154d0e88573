package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.match.Wildcard;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A communicator as the protocols see it: ranks mapped to peers, and a context of its own. */
public final class Group {
  private final long context;
  private final int rank;
  private final int[] peers;
  private final int[] ranks;

  /** The context is even; the next number is that of the group's collectives. */
  public Group(long context, int[] peers, int rank) {
    this.context = context;
    this.rank = rank;
    this.peers = peers.clone();
    this.ranks = new int[Arrays.stream(peers).max().orElseThrow() + 1];
    Arrays.fill(ranks, -1);
    for (int i = 0; i < peers.length; i++) {
      ranks[peers[i]] = i;
    }
  }

  public static Group world(int rank, int size) {
    return new Group(0, IntStream.range(0, size).toArray(), rank);
  }

  public static boolean isCollective(long context) {
    return (context & 1) != 0;
  }

  public long context() {
    return context;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return peers.length;
  }

  /** A wildcard stays one. */
  public int peerOf(int someRank) {
    return someRank == Wildcard.ANY ? Wildcard.ANY : peers[someRank];
  }

  /** -1 for a wildcard, or for a peer outside the group. */
  public int rankOf(int peer) {
    return peer >= 0 && peer < ranks.length ? ranks[peer] : -1;
  }

  /** A member's departure, in this group's ranks. */
  public Failure failureOf(Departure departure) {
    int gone = rankOf(departure.peer());
    return new Failure(Failure.Kind.PEER_FAILED, gone, "rank " + gone + " " + departure.cause());
  }
}
