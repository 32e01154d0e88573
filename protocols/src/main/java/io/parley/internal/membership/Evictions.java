package io.parley.internal.membership;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a loss that only one rank has seen into a verdict that all share. When the link between two
 * live ranks breaks, the higher one is evicted: it counts as dead, for itself too, in the root
 * group and in every group made from that.
 *
 * <p>The lower rank evicts the higher at once. The higher rank cannot tell a broken link from a
 * crash, so it only suspects the lower, and asks a witness to pass that on. A suspect that hears of
 * it evicts its accuser, and a witness that cannot reach the suspect either evicts the suspect. If
 * no answer comes, the transport's failure detector decides.
 */
public final class Evictions implements Contexts.Owner {
  /** A notice to a witness: its sender cannot reach this rank. */
  private static final byte SUSPECTED = 0;

  /** A notice from a witness: this rank cannot reach the receiver. */
  private static final byte ACCUSED_BY = 1;

  /** A notice: the evicted rank, the rank at the other end of the broken link, and the cause. */
  private static final byte EVICTED = 2;

  /** Across a partition both ends time out at about the same moment, and the lower one's counts. */
  private static final long WITNESS_GRACE_NS = 5_000_000_000L;

  private static final int NOBODY = -1;

  private record Eviction(int victim, int other, String cause) {}

  /** A lower rank that this one has lost. */
  private static final class Suspicion {
    int witness = NOBODY;
    long waitedNs;
    long sinceTimeoutNs;
  }

  private final Messenger messenger;
  private final Group root;
  private final Set<Group> groups = new LinkedHashSet<>();
  private final Map<Integer, Suspicion> suspicions = new LinkedHashMap<>();

  /** For each suspect that this rank is a witness of, who accused it. */
  private final Map<Integer, Integer> accusers = new HashMap<>();

  /** By who told of them. If that rank dies, it may not have told everyone. */
  private final Map<Integer, List<Eviction>> heard = new HashMap<>();

  private final Aborts aborts;

  private Evictions(Messenger messenger, Group root) {
    this.aborts = new Aborts(messenger, root, groups);
    this.messenger = messenger;
    this.root = root;
  }

  /** From now until {@link #stopCovering}, the group's members agree on who counts as dead. */
  public static Evictions cover(Messenger messenger, Group group) {
    long context = group.root().evictionContext();
    if (messenger.contexts.ownerOf(context) == null) {
      var opened = new Evictions(messenger, group.root());
      messenger.contexts.open(context, opened);
      messenger.contexts.open(group.root().abortContext(), opened.aborts);
      messenger.peers.departuresFrom(group.root()).forEach(opened::onDeparture);
    }
    var evictions = (Evictions) requireNonNull(messenger.contexts.ownerOf(context));
    evictions.groups.add(group);
    evictions.aborts.failIfAborted(group);
    return evictions;
  }

  public void stopCovering(Group group) {
    if (groups.remove(group) && groups.isEmpty()) {
      messenger.contexts.close(root.evictionContext());
      messenger.contexts.close(root.abortContext());
    }
  }

  @Override
  public void onDeparture(Departure departure) {
    int rank = root.rankOf(departure.peer());
    if (rank >= 0 && (departure.dead() || !suspicions.isEmpty())) {
      // Deferred, since an endpoint that has been given up loses all its peers in one service.
      messenger.defer(
          () -> {
            if (departure.dead()) {
              passOnFrom(rank);
              review(rank);
            }
            List.copyOf(suspicions.keySet()).forEach(this::review);
          });
    }
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    int sender = checkRank(root.rankOf(peer));
    byte kind = notice.get();
    int rank = checkRank(notice.getInt());
    Runnable answer =
        switch (kind) {
          case SUSPECTED -> () -> witness(rank, sender);
          case ACCUSED_BY -> () -> evict(rank, root.rank(), "is cut off");
          case EVICTED -> {
            var eviction =
                new Eviction(rank, checkRank(notice.getInt()), UTF_8.decode(notice).toString());
            yield () -> hear(eviction, sender);
          }
          default -> throw new MalformedFrameException("a notice of kind " + kind + " on eviction");
        };
    messenger.defer(
        () -> {
          if (!isEvicted(sender)) {
            answer.run();
          }
        });
  }

  @Override
  public boolean tick() {
    long tickNs = messenger.tuning.collectives().patienceNs();
    suspicions.forEach(
        (rank, suspicion) -> {
          suspicion.waitedNs += tickNs;
          suspicion.sinceTimeoutNs += verdictOn(rank) == null ? 0 : tickNs;
        });
    List.copyOf(suspicions.keySet()).forEach(this::review);
    return !suspicions.isEmpty();
  }

  private void review(int rank) {
    Departure lost = messenger.peers.departureOf(root.peerOf(rank));
    if (lost == null
        || rank == root.rank()
        || messenger.peers.isKnownToAll(lost)
        || isEvicted(rank)
        || isEvicted(root.rank())) {
      suspicions.remove(rank);
      return;
    }
    Integer accuser = accusers.get(rank);
    if (root.rank() < rank || (accuser != null && !isEvicted(accuser))) {
      evict(rank, root.rank(), lost.cause());
    } else {
      suspect(rank, lost);
    }
  }

  private void suspect(int rank, Departure lost) {
    Suspicion suspicion = suspicions.computeIfAbsent(rank, _ -> new Suspicion());
    messenger.contexts.startTicking(this);
    Departure verdict = verdictOn(rank);
    int witness = others().findFirst().orElse(NOBODY);
    boolean outlivedLink =
        verdict == null
            ? messenger.transport.hasOutlivedLink(root.peerOf(rank))
                || suspicion.waitedNs > messenger.transport.longestDetectionNs()
            : !verdict.dead();
    if (outlivedLink) {
      String why =
          messenger.transport.hasOutlivedLink(root.peerOf(rank))
              ? ": that rank " + lost.cause()
              : "";
      evict(root.rank(), rank, "is cut off from rank " + rank + why);
    } else if (verdict != null
        && (witness == NOBODY || suspicion.sinceTimeoutNs > WITNESS_GRACE_NS)) {
      evict(rank, root.rank(), lost.cause());
    } else if (witness != suspicion.witness && witness != NOBODY) {
      suspicion.witness = witness;
      tell(witness, notice(SUSPECTED, rank));
    }
  }

  private void witness(int suspect, int accuser) {
    accusers.put(suspect, accuser);
    tell(suspect, notice(ACCUSED_BY, accuser));
    review(suspect);
  }

  private void evict(int victim, int other, String cause) {
    if (!isEvicted(victim) && !isEvicted(root.rank())) {
      var eviction = new Eviction(victim, other, cause);
      tellAll(eviction);
      carryOut(eviction);
    }
  }

  private void hear(Eviction eviction, int sender) {
    if (!isEvicted(eviction.victim) && !isEvicted(root.rank())) {
      heard.computeIfAbsent(sender, _ -> new ArrayList<>()).add(eviction);
      if (eviction.victim != sender) {
        tell(eviction.victim, encode(eviction));
      }
      carryOut(eviction);
    }
  }

  private void passOnFrom(int rank) {
    requireNonNullElse(heard.remove(rank), List.<Eviction>of()).forEach(this::tellAll);
  }

  private void carryOut(Eviction eviction) {
    int victim = root.peerOf(eviction.victim);
    boolean own = eviction.victim == root.rank();
    String whose = own ? " (this rank now counts as dead)" : "";
    String finder =
        own || eviction.other == root.rank()
            ? ""
            : " (seen at " + messenger.transport.nameOf(root.peerOf(eviction.other)) + ")";
    var departure = Departure.died(victim, eviction.cause + whose + finder);
    root.noteEvicted(departure, root.peerOf(eviction.other));
    suspicions.remove(eviction.victim);
    passOnFrom(eviction.victim);
    // One end of a link may not have noticed that it broke.
    if (own != (eviction.other == root.rank())) {
      messenger.peers.departed(
          own
              ? Departure.lostThrough(departure, root.peerOf(eviction.other))
              : Departure.died(victim, "is cut off"));
    }
    for (Group group : List.copyOf(groups)) {
      if (group.rankOf(victim) >= 0) {
        messenger.contexts.evict(group, departure);
        messenger.matcher.cancelAll(group, request -> own || request.peer() == victim);
        messenger.matcher.recheck(group);
      }
    }
  }

  private void tellAll(Eviction eviction) {
    others().forEach(rank -> tell(rank, encode(eviction)));
  }

  /** The other ranks that this one can still reach. */
  private IntStream others() {
    return IntStream.range(0, root.size())
        .filter(rank -> rank != root.rank() && verdictOn(rank) == null)
        .filter(rank -> messenger.peers.departureOf(root.peerOf(rank), root) == null);
  }

  private void tell(int rank, ByteBuffer notice) {
    if (rank != root.rank()) {
      messenger.contexts.notify(root.peerOf(rank), root.evictionContext(), notice);
    }
  }

  private boolean isEvicted(int rank) {
    return root.isEvicted(root.peerOf(rank));
  }

  private @Nullable Departure verdictOn(int rank) {
    return messenger.transport.departureOf(root.peerOf(rank));
  }

  private int checkRank(int rank) throws MalformedFrameException {
    if (rank < 0 || rank >= root.size()) {
      throw new MalformedFrameException("a notice on eviction names no member of the group");
    }
    return rank;
  }

  private static ByteBuffer encode(Eviction eviction) {
    ByteBuffer notice = notice(EVICTED, eviction.victim).putInt(eviction.other);
    byte[] cause = eviction.cause.getBytes(UTF_8);
    return notice.put(cause, 0, Math.min(cause.length, notice.remaining()));
  }

  private static ByteBuffer notice(byte kind, int rank) {
    return ByteBuffer.allocate(Link.CONTROL_PAYLOAD_BYTES).put(kind).putInt(rank);
  }
}
