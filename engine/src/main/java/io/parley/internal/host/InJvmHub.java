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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Connects a job whose ranks are all threads of one JVM. */
public final class InJvmHub {
  /** No communicator of more ranks uses slots, but its parts would. */
  private static final int MAX_RANKS_WITH_SLOTS = 1024;

  private final RingLinks links;
  private final List<Member> members;
  private final Map<Integer, Departure> departures = new ConcurrentHashMap<>();

  public InJvmHub(int size) {
    links = new RingLinks(IntStream.range(0, size).boxed().toList(), _ -> new ParkingDoorbell());
    members = IntStream.range(0, size).mapToObj(rank -> new Member(rank, size)).toList();
  }

  /** The rank joins by taking it. */
  public WakingTransport transportOf(int rank) {
    Member member = members.get(rank);
    member.joined = true;
    return member;
  }

  private final class Member implements WakingTransport {
    private final int rank;
    private final Doorbell doorbell;
    private final Queue<Integer> arrivals;
    private final Queue<Departure> untold = new ConcurrentLinkedQueue<>();
    private final @Nullable MemorySegment slots;
    private volatile boolean joined;

    Member(int rank, int size) {
      this.rank = rank;
      this.doorbell = links.doorbellOf(rank);
      this.arrivals = links.arrivalsAt(rank);
      this.slots =
          size > MAX_RANKS_WITH_SLOTS
              ? null
              : Arena.ofAuto().allocate(Slots.BYTES, 2 * Slots.LINE_BYTES);
    }

    @Override
    public Doorbell doorbell() {
      return doorbell;
    }

    @Override
    public Link connect(int peer) {
      return links.connect(rank, peer);
    }

    @Override
    public @Nullable Departure departureOf(int peer) {
      return departures.get(peer);
    }

    @Override
    public boolean isAbsent(int peer) {
      return !members.get(peer).joined;
    }

    @Override
    public @Nullable MemorySegment slotsOf(int peer) {
      return members.get(peer).slots;
    }

    @Override
    public Runnable wakerOf(int peer) {
      return members.get(peer).doorbell::ring;
    }

    @Override
    public void service(long nowNs, Listener listener) {
      Departure departure;
      do {
        // It is read before the arrivals and reported after them, so that its link is not missed.
        departure = untold.peek();
        for (Integer peer; (peer = arrivals.poll()) != null; ) {
          listener.arrived(peer);
        }
        if (departure != null) {
          listener.departed(untold.remove());
        }
      } while (departure != null);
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
        for (Member other : members) {
          if (other != this) {
            other.untold.add(departure);
            other.doorbell.ring();
          }
        }
      }
    }
  }
}
