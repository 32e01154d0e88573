package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.match.Wildcard;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A communicator as the protocols see it: ranks mapped to peers, and a context of its own. */
public final class Group {

  private final long context;
  private final int rank;
  private final int[] peers;
  private final int[] ranks;

  /** The context is a multiple of 4, and is the user's. The next three are Parley's own. */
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

  /** Whether messages in this context are Parley's own, and not the user's. */
  public static boolean isInternal(long context) {
    return (context & 3) != 0;
  }

  /** A step of a 64-bit hash, with SplitMix64's finaliser. */
  public static long mix(long hash, long value) {
    long mixed = (hash + 1) * 0x9E3779B97F4A7C15L + value;
    mixed = (mixed ^ (mixed >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  /** Some of these ranks, this one among them, in a context that the salt makes unique. */
  public Group subgroup(List<Integer> members, long salt) {
    return new Group(
        mix(context, salt) << 2,
        members.stream().mapToInt(this::peerOf).toArray(),
        members.indexOf(rank));
  }

  public long collectiveContext() {
    return context + 1;
  }

  public long windowContext() {
    return context + 2;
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
