package io.parley.internal.group;

import io.parley.internal.link.Departure;
import io.parley.internal.match.Wildcard;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A communicator as the protocols see it: ranks mapped to peers, and a context of its own. */
public final class Group {

  /** Belongs to no group. */
  public static final long LENDING_CONTEXT = 7;

  /** A group has so many contexts, and its first is a multiple of this. */
  private static final int CONTEXTS = 16;

  /** The user's kinds of traffic, each with tags of its own. */
  public enum Purpose {
    MESSAGES(0),
    DOWNSTREAM(4),
    UPSTREAM(8);

    private final int offset;

    Purpose(int offset) {
      this.offset = offset;
    }
  }

  /** What has befallen a group, as far as this rank knows. All its purposes share one. */
  private static final class Events {
    /** Members that have closed the group, or whose departure the endpoint has forgotten. */
    final Map<Integer, Departure> gone = new LinkedHashMap<>();

    /** Dead peers that no longer obstruct a receive from any source. */
    final Set<Integer> acknowledged = new HashSet<>();

    /** Members that count as dead. Shared by a root group and all that are made from it. */
    final Map<Integer, Departure> evicted;

    /** Of a root group whose own rank was evicted: the peer at the broken link's other end. */
    @Nullable Integer cutOffFrom;

    @Nullable Failure revoked;

    /** Of a root group. */
    @Nullable Failure aborted;

    Events(Map<Integer, Departure> evicted) {
      this.evicted = evicted;
    }
  }

  private final Events events;

  /** The job's or the joined group, from which this one was made. */
  private final Group root;

  private final long context;
  private final int rank;
  private final int[] peers;

  /** Each member as its peer in the high half and its rank in the low half, sorted. */
  private final long[] byPeer;

  private long @Nullable [] slotTickets;

  private Group(Group same, long context) {
    this.context = context;
    this.rank = same.rank;
    this.peers = same.peers;
    this.byPeer = same.byPeer;
    this.events = same.events;
    this.root = same.root;
  }

  public Group(long context, int[] peers, int rank) {
    this(context, peers, rank, null);
  }

  private Group(long context, int[] peers, int rank, @Nullable Group root) {
    this.events = new Events(root == null ? new LinkedHashMap<>() : root.events.evicted);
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
  public Group in(Purpose purpose) {
    return new Group(this, contextOf(purpose));
  }

  public long contextOf(Purpose purpose) {
    return (context & -CONTEXTS) + purpose.offset;
  }

  public long[] contexts() {
    return LongStream.range(0, CONTEXTS).map(offset -> (context & -CONTEXTS) + offset).toArray();
  }

  /** Only a root group uses it. */
  public long evictionContext() {
    return context + 5;
  }

  /** Only a root group uses it. */
  public long abortContext() {
    return context + 9;
  }

  public long subsetContext() {
    return context + 6;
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

  /** Whether it is all the ranks of a job on one host. */
  public boolean isWorld() {
    return context == 0;
  }

  /** Before its first use: the slots that its ranks offered when they founded it. */
  public void useSlots(long[] tickets) {
    slotTickets = tickets;
  }

  public long @Nullable [] slotTickets() {
    return slotTickets;
  }

  public Group root() {
    return root;
  }

  /** Whether the other is this group, perhaps for another purpose. */
  public boolean isSameAs(Group other) {
    return events == other.events;
  }

  /** Whether nothing has happened to this group in particular. */
  public boolean isIntact() {
    return events.revoked == null && events.gone.isEmpty() && events.evicted.isEmpty();
  }

  /** Whether nothing that has happened to this group forbids a message to the peer. */
  public boolean isOpenTo(int peer) {
    return isIntact() || (refusalOf(peer) == null && departureOf(peer) == null);
  }

  public @Nullable Failure revocation() {
    return events.revoked;
  }

  public void revoke(Failure why) {
    events.revoked = why;
  }

  /** Why a rank has given up the root group and all that are made from it, if one has. */
  public @Nullable Failure abortCause() {
    return root.events.aborted;
  }

  public void abort(Failure why) {
    root.events.aborted = why;
  }

  public void noteGone(Departure member) {
    events.gone.putIfAbsent(member.peer(), member);
  }

  /** On a root group. {@code other} is the peer at the other end of the broken link. */
  public void noteEvicted(Departure victim, int other) {
    events.evicted.put(victim.peer(), victim);
    events.cutOffFrom = victim.peer() == peers[rank] ? Integer.valueOf(other) : events.cutOffFrom;
  }

  public boolean isEvicted(int peer) {
    return events.evicted.containsKey(peer);
  }

  /** How a member went from this group, if the endpoint's own record would not say. */
  public @Nullable Departure departureOf(int peer) {
    return isIntact() ? null : events.evicted.getOrDefault(peer, events.gone.get(peer));
  }

  /** All such departures. Evictions may be of peers outside this group. */
  public Stream<Departure> departures() {
    return Stream.concat(events.evicted.values().stream(), events.gone.values().stream());
  }

  public void acknowledgeDeath(int peer) {
    events.acknowledged.add(peer);
  }

  public boolean isAcknowledged(int peer) {
    return events.acknowledged.contains(peer);
  }

  /** Why this rank may start nothing more with that peer, or with any for a wildcard. */
  public @Nullable Failure refusalOf(int peer) {
    if (events.revoked != null || events.evicted.isEmpty()) {
      return events.revoked;
    }
    Departure own = events.evicted.get(peers[rank]);
    if (own != null && Integer.valueOf(peer).equals(root.events.cutOffFrom)) {
      return failureOf(Departure.lostThrough(own, peer));
    }
    Departure evicted = own != null ? own : events.evicted.get(peer);
    return evicted == null ? null : failureOf(evicted);
  }

  /** Why this rank counts as dead, if it does. */
  public @Nullable Failure ownEviction() {
    Departure own = events.evicted.get(peers[rank]);
    return own == null ? null : failureOf(own);
  }

  /** A member's departure, in this group's ranks. After an abort, that is why members go. */
  public Failure failureOf(Departure departure) {
    Failure abort = abortCause();
    if (abort != null) {
      return abort;
    }
    int gone = rankOf(departure.peer());
    return new Failure(Failure.Kind.PEER_FAILED, gone, "rank " + gone + " " + departure.cause());
  }
}
