package io.parley.internal.bulk;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.layout.Layout;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of {@code tell}. An actor's messages are serialized in call order, each when
 * there is room towards its node, and then wait together for their {@link Deliveries}. Thread-safe.
 */
public final class Outbox {
  /** A message's size is unknown until it is serialized, so only so many may pass the limit. */
  private static final int SERIALIZED_AT_ONCE = 2;

  /** The way to one node, for as long as it has messages. */
  private final class Route {
    final Budget budget = new Budget(node.settings.tellBytesUnderWay);
    final Semaphore serializing = new Semaphore(SERIALIZED_AT_ONCE, true);

    /** For each actor, the messages that are yet to be sent. A thread works on each queue. */
    final Map<String, Queue<Letter>> lanes = new HashMap<>();

    int unsettled;
  }

  /** It is let go of once it is serialized, so that the heap does not hold the message twice. */
  private static final class Letter {
    final CompletableFuture<Done> delivered = new CompletableFuture<>();
    final Transfers.Ticket ticket;
    @Nullable Object message;

    Letter(Object message, Transfers.Ticket ticket) {
      this.message = message;
      this.ticket = ticket;
    }
  }

  private final ActorSystem<?> system;
  private final ClusterNode node;
  private final Parcels parcels;
  private final Transfers transfers;
  private final Map<Address, Route> routes = new HashMap<>();

  Outbox(ActorSystem<?> system, ClusterNode node, Parcels parcels, Transfers transfers) {
    this.system = system;
    this.node = node;
    this.parcels = parcels;
    this.transfers = transfers;
  }

  /** Never blocks. The future fails with a {@link Refusal}. */
  public <T> CompletableFuture<Done> tell(ActorRef<T> to, T message) {
    Address address = to.path().address();
    try {
      if (address.hasLocalScope()) {
        Deliveries.checkAlive(to);
        to.tell(message);
        return CompletableFuture.completedFuture(Done.done());
      }
      String path = ActorRefResolver.get(system).toSerializationFormat(to);
      var letter = new Letter(message, transfers.begin(Transfers.Kind.TELL));
      enqueue(address, path, letter);
      return letter.delivered;
    } catch (Refusal refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  private synchronized void enqueue(Address address, String path, Letter letter) {
    Route route = routes.computeIfAbsent(address, _ -> new Route());
    route.unsettled++;
    Queue<Letter> lane = route.lanes.computeIfAbsent(path, _ -> new ArrayDeque<>());
    lane.add(letter);
    if (lane.size() == 1) {
      Transfers.THREADS.execute(
          () -> {
            for (Letter next = letter; next != null; next = advance(route, path)) {
              send(address, route, path, next);
            }
          });
    }
  }

  private synchronized @Nullable Letter advance(Route route, String path) {
    Queue<Letter> lane = requireNonNull(route.lanes.get(path));
    lane.remove();
    if (lane.isEmpty()) {
      route.lanes.remove(path);
    }
    return lane.peek();
  }

  private void send(Address address, Route route, String path, Letter letter) {
    route.serializing.acquireUninterruptibly();
    route.budget.take(0);
    try {
      Serialized message = Serialized.of(requireNonNull(letter.message), Adapter.toClassic(system));
      letter.message = null;
      int bytes = message.bytes().length;
      Deliveries.checkSize(bytes, node);
      Parcels.Outgoing parcel = parcels.pack(Layout.of(message.bytes()));
      ByteString request = Deliveries.request(path, message, parcel);
      route.budget.correct(0, bytes);
      CompletableFuture<?> _ =
          node.call(address, path, request)
              .whenCompleteAsync(
                  (_, failure) -> {
                    parcel.close();
                    settle(address, route, letter, bytes, failure);
                  },
                  Transfers.THREADS);
    } catch (RuntimeException | Error failure) {
      // On another thread, since the caller's callbacks must not hold up the lane.
      Transfers.THREADS.execute(() -> settle(address, route, letter, 0, failure));
    } finally {
      route.serializing.release();
    }
  }

  private void settle(
      Address address, Route route, Letter letter, long bytes, @Nullable Throwable failure) {
    route.budget.giveBack(bytes);
    synchronized (this) {
      if (--route.unsettled == 0) {
        routes.remove(address);
      }
    }
    letter.ticket.bytes.set(failure == null ? bytes : 0);
    letter.ticket.end(failure != null);
    if (failure == null) {
      letter.delivered.complete(Done.done());
    } else {
      letter.delivered.completeExceptionally(failure);
    }
  }
}
