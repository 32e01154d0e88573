package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;

/** Makes the links between ranks that are threads of this JVM. Thread-safe. */
public final class RingLinks {
  private record End(Doorbell doorbell, InboundBudget budget, Queue<Integer> arrivals) {}

  private final Map<Integer, End> ends = new HashMap<>();

  /** The ends of links that their ranks have yet to take, by rank and peer. */
  private final Map<List<Integer>, Link> unclaimed = new ConcurrentHashMap<>();

  RingLinks(List<Integer> ranks, IntFunction<Doorbell> doorbells) {
    for (int rank : ranks) {
      ends.put(
          rank,
          new End(
              doorbells.apply(rank),
              new InboundBudget(ranks.size()),
              new ConcurrentLinkedQueue<>()));
    }
  }

  /**
   * For this host's ranks of a job across hosts. Its board stays mapped, since any of them may ring
   * last.
   */
  public static RingLinks among(Site site, JobBoard board) {
    return new RingLinks(site.ranksHere, board::doorbell);
  }

  Doorbell doorbellOf(int rank) {
    return endOf(rank).doorbell;
  }

  /** Whichever of the two comes first makes both ends. */
  Link connect(int rank, int peer) {
    End own = endOf(rank);
    End other = endOf(peer);
    other.arrivals.add(rank);
    other.doorbell.ring();
    if (rank == peer) {
      return RingLink.toSelf(own.doorbell);
    }
    synchronized (rank < peer ? own : other) {
      Link made = unclaimed.remove(List.of(rank, peer));
      if (made != null) {
        return made;
      }
      var out = new RingLink.Direction(other.budget, own.doorbell);
      var in = new RingLink.Direction(own.budget, other.doorbell);
      unclaimed.put(List.of(peer, rank), new RingLink(in, out, own.doorbell));
      return new RingLink(out, in, other.doorbell);
    }
  }

  /** The peers that have connected to the rank, which it takes out. */
  Queue<Integer> arrivalsAt(int rank) {
    return endOf(rank).arrivals;
  }

  private End endOf(int rank) {
    return requireNonNull(ends.get(rank));
  }
}
