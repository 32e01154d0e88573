package io.parley.internal.host;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.Slots;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Connects ranks that are threads of one JVM. */
public final class InJvmHub {
  private final List<Member> members;

  /** The ends of links that their ranks have yet to take, by rank and peer. */
  private final Map<Long, Link> unclaimed = new ConcurrentHashMap<>();

  private final Map<Integer, Departure> departures = new ConcurrentHashMap<>();

  public InJvmHub(int size) {
    members = IntStream.range(0, size).mapToObj(rank -> new Member(rank, size)).toList();
  }

  public WakingTransport transportOf(int rank) {
    return members.get(rank);
  }

  /** Whichever of the two comes first makes both ends. */
  private Link endOf(Member own, Member other) {
    if (own == other) {
      return RingLink.toSelf(own.doorbell);
    }
    synchronized (own.rank < other.rank ? own : other) {
      Link made = unclaimed.remove(key(own, other));
      if (made != null) {
        return made;
      }
      var out = new RingLink.Direction(other.budget, own.doorbell);
      var in = new RingLink.Direction(own.budget, other.doorbell);
      unclaimed.put(key(other, own), new RingLink(in, out, own.doorbell));
      return new RingLink(out, in, other.doorbell);
    }
  }

  private long key(Member own, Member other) {
    return (long) own.rank * members.size() + other.rank;
  }

  private final class Member implements WakingTransport {
    private final int rank;
    private final Doorbell doorbell = new ParkingDoorbell();
    private final Queue<Consumer<Listener>> news = new ConcurrentLinkedQueue<>();

    private final InboundBudget budget;
    private final MemorySegment slots = Arena.ofAuto().allocate(Slots.BYTES, 2 * Slots.LINE_BYTES);

    Member(int rank, int size) {
      this.rank = rank;
      this.budget = new InboundBudget(size);
    }

    @Override
    public Doorbell doorbell() {
      return doorbell;
    }

    @Override
    public Link connect(int peer) {
      Member other = members.get(peer);
      other.post(listener -> listener.arrived(rank));
      return endOf(this, other);
    }

    @Override
    public @Nullable Departure departureOf(int peer) {
      return departures.get(peer);
    }

    @Override
    public MemorySegment slotsOf(int peer) {
      return members.get(peer).slots;
    }

    @Override
    public Runnable wakerOf(int peer) {
      return members.get(peer).doorbell::ring;
    }

    @Override
    public void service(long nowNs, Listener listener) {
      for (Consumer<Listener> item; (item = news.poll()) != null; ) {
        item.accept(listener);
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

    private void depart(Departure departure) {
      if (departures.putIfAbsent(rank, departure) == null) {
        members.stream()
            .filter(other -> other != this)
            .forEach(other -> other.post(listener -> listener.departed(departure)));
      }
    }

    private void post(Consumer<Listener> item) {
      news.add(item);
      doorbell.ring();
    }
  }
}
