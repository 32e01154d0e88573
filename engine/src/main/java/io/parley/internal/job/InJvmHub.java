package io.parley.internal.job;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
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
  private final Map<List<Integer>, RingLink.Ring> rings = new ConcurrentHashMap<>();
  private final Map<Integer, Departure> departures = new ConcurrentHashMap<>();

  public InJvmHub(int size) {
    members = IntStream.range(0, size).mapToObj(Member::new).toList();
  }

  public WakingTransport transportOf(int rank) {
    return members.get(rank);
  }

  private RingLink.Ring ring(int from, int to) {
    return rings.computeIfAbsent(List.of(from, to), _ -> new RingLink.Ring());
  }

  private final class Member implements WakingTransport {
    private final int rank;
    private final Doorbell doorbell = new ParkingDoorbell();
    private final Queue<Consumer<Listener>> news = new ConcurrentLinkedQueue<>();

    Member(int rank) {
      this.rank = rank;
    }

    @Override
    public Doorbell doorbell() {
      return doorbell;
    }

    @Override
    public Link connect(int peer) {
      Member other = members.get(peer);
      other.post(listener -> listener.arrived(rank));
      return new RingLink(ring(rank, peer), ring(peer, rank), other.doorbell);
    }

    @Override
    public @Nullable Departure departureOf(int peer) {
      return departures.get(peer);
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
