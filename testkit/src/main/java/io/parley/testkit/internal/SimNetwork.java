package io.parley.testkit.internal;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.Slots;
import io.parley.internal.link.Transport;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The simulated ranks' transports: links between them, and news that takes time to arrive. */
final class SimNetwork {
  private static final long NEWS_NS = 50_000;
  private static final long WAKE_NS = 2_000;

  /** In a larger job, only a rank's linked peers hear at once that it has closed. */
  private static final int MAX_RANKS_TOLD = 64;

  private final Timeline timeline;
  private final List<Integer> hosts;
  private final boolean hasSlots;
  private final IntConsumer wake;
  private final List<Member> members;
  private final Map<List<Integer>, SimLink.Pipe> pipes = new HashMap<>();

  private final List<Departure> untold = new ArrayList<>();

  SimNetwork(Timeline timeline, List<Integer> hosts, boolean hasSlots, IntConsumer wake) {
    this.hosts = hosts;
    this.hasSlots = hasSlots;
    this.timeline = timeline;
    this.wake = wake;
    this.members = IntStream.range(0, hosts.size()).mapToObj(Member::new).toList();
  }

  Transport transportOf(int rank) {
    return members.get(rank);
  }

  Set<Integer> linkedTo(int rank) {
    return members.get(rank).connectedTo;
  }

  void breakSometime(int rank, int other, Runnable told) {
    (Dice.keyed(timeline.seed, -4, rank, other).oneIn(2) ? pipe(rank, other) : pipe(other, rank))
        .breakSometime(told);
  }

  /** Tells the ranks that are left of all who have closed, and returns whether that is news. */
  boolean spreadNews() {
    List<Departure> news = List.copyOf(untold);
    untold.clear();
    if (!news.isEmpty()) {
      tell(members.stream(), news);
    }
    return !news.isEmpty();
  }

  private static void tell(Stream<Member> hearers, List<Departure> news) {
    hearers
        .filter(hearer -> hearer.departure == null)
        .forEach(hearer -> hearer.hear(listener -> news.forEach(listener::departed)));
  }

  private SimLink.Pipe pipe(int from, int to) {
    return pipes.computeIfAbsent(
        List.of(from, to),
        _ ->
            new SimLink.Pipe(
                new Task(timeline, from, to), () -> wake.accept(from), () -> wake.accept(to)));
  }

  private final class Member implements Transport {
    private final int rank;
    private final Task task;
    private final ArrayDeque<Consumer<Listener>> news = new ArrayDeque<>();
    private final Set<Integer> connectedTo = new HashSet<>();
    private @Nullable Departure departure;
    private @Nullable MemorySegment slots;

    Member(int rank) {
      this.rank = rank;
      this.task = new Task(timeline, rank, Task.NEWS);
    }

    @Override
    public Link connect(int peer) {
      if (!connectedTo.add(peer)) {
        throw new AssertionError("rank " + rank + " connected to rank " + peer + " twice");
      }
      members.get(peer).hear(listener -> listener.arrived(rank));
      return new SimLink(pipe(rank, peer), pipe(peer, rank));
    }

    @Override
    public @Nullable Departure departureOf(int peer) {
      return members.get(peer).departure;
    }

    @Override
    public long longestDetectionNs() {
      return 100 * NEWS_NS;
    }

    @Override
    public long hostOf(int peer) {
      return hosts.get(peer);
    }

    @Override
    public @Nullable MemorySegment slotsOf(int peer) {
      Member owner = members.get(peer);
      if (hasSlots && owner.slots == null) {
        owner.slots = MemorySegment.ofArray(new long[Slots.BYTES / Long.BYTES]);
      }
      return owner.slots;
    }

    @Override
    public Runnable wakerOf(int peer) {
      return () -> members.get(peer).task.soon(WAKE_NS, () -> wake.accept(peer));
    }

    @Override
    public void service(long nowNs, Listener listener) {
      while (!news.isEmpty()) {
        news.remove().accept(listener);
      }
    }

    @Override
    public void abort(String cause) {
      depart(Departure.died(rank, cause));
    }

    @Override
    public void close() {
      depart(Departure.left(rank));
    }

    private void depart(Departure verdict) {
      if (departure == null) {
        departure = verdict;
        if (verdict.dead() || members.size() <= MAX_RANKS_TOLD) {
          tell(members.stream(), List.of(verdict));
        } else {
          tell(connectedTo.stream().map(members::get), List.of(verdict));
          untold.add(verdict);
        }
      }
    }

    private void hear(Consumer<Listener> item) {
      task.soon(
          NEWS_NS,
          () -> {
            news.add(item);
            wake.accept(rank);
          });
    }
  }
}
