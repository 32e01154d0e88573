package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.match.Wildcard;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A communicator as the protocols see it: ranks mapped to peers, and a context of its own. */
public final class Group {

  /** Belongs to no group. */
  public static final long LENDING_CONTEXT = 7;

  /** A group has so many contexts, and its first is a multiple of this. */
  private static final int CONTEXTS = 16;

  /** The user's kinds of traffic, each with tags of its own. */
  public enum Lane {
    MESSAGES(0),
    DOWNSTREAM(4),
    UPSTREAM(8);

    private final int offset;

    Lane(int offset) {
      this.offset = offset;
    }
  }

  final Standing standing;

  /** The job's or the joined group, from which this one was made. */
  final Group root;

  private final long context;
  private final int rank;
  private final int[] peers;

  /** Each member as its peer in the high half and its rank in the low half, sorted. */
  private final long[] byPeer;

  private Group(Group same, long context) {
    this.context = context;
    this.rank = same.rank;
    this.peers = same.peers;
    this.byPeer = same.byPeer;
    this.standing = same.standing;
    this.root = same.root;
  }

  public Group(long context, int[] peers, int rank) {
    this(context, peers, rank, null);
  }

  private Group(long context, int[] peers, int rank, @Nullable Group root) {
    this.standing = new Standing(root == null ? new LinkedHashMap<>() : root.standing.evicted);
    this.root = root == null ? this : root;
    this.context = context;
    this.rank = rank;
    this.peers = peers.clone();
    this.byPeer =
        IntStream.range(0, peers.length)
            .mapToLong(i -> (long) peers[i] << 32 | i)
            .sorted()
            .toArray();
  }

  public static Group world(int rank, int size) {
    return new Group(0, IntStream.range(0, size).toArray(), rank);
  }

  /** With contexts that follow from an id which its members share. */
  public static Group named(long id, int[] peers, int rank) {
    return new Group(mix(id, 0) * CONTEXTS, peers, rank);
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
        mix(mix(context, salt), 0) * CONTEXTS,
        members.stream().mapToInt(this::peerOf).toArray(),
        members.indexOf(rank),
        root);
  }

  /** The same ranks, for other traffic. */
  public Group in(Lane lane) {
    return new Group(this, context + lane.offset);
  }

  long contextOf(Lane lane) {
    return (context & -CONTEXTS) + lane.offset;
  }

  long[] contexts() {
    return LongStream.range(0, CONTEXTS).map(offset -> (context & -CONTEXTS) + offset).toArray();
  }

  /** Only a root group uses it. */
  long evictionContext() {
    return context + 5;
  }

  public long collectiveContext() {
    return context + 1;
  }

  public long agreementContext() {
    return context + 3;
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
    if (peer >= 0 && peer < peers.length && peers[peer] == peer) {
      return peer;
    }
    int found = Arrays.binarySearch(byPeer, (long) peer << 32);
    int at = found >= 0 ? found : -found - 1;
    return at < byPeer.length && byPeer[at] >> 32 == peer ? (int) byPeer[at] : -1;
  }

  /** Why this rank may start nothing more with that peer, or with any for a wildcard. */
  @Nullable Failure refusalOf(int peer) {
    if (standing.revoked != null || standing.evicted.isEmpty()) {
      return standing.revoked;
    }
    Departure own = standing.evicted.get(peers[rank]);
    if (own != null && peer == root.standing.cutOffFrom) {
      return failureOf(Departure.died(peer, "is cut off from this rank, which now counts as dead"));
    }
    Departure evicted = own != null ? own : standing.evicted.get(peer);
    return evicted == null ? null : failureOf(evicted);
  }

  /** Why this rank counts as dead, if it does. */
  public @Nullable Failure ownEviction() {
    Departure own = standing.evicted.get(peers[rank]);
    return own == null ? null : failureOf(own);
  }

  /** A member's departure, in this group's ranks. */
  public Failure failureOf(Departure departure) {
    int gone = rankOf(departure.peer());
    return new Failure(Failure.Kind.PEER_FAILED, gone, "rank " + gone + " " + departure.cause());
  }
}
