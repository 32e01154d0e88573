package io.parley.internal.bulk;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.util.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Counts and times a node's transfers, for its metrics and its shutdown. Thread-safe. */
public final class Transfers {
  static final Executor THREADS = Threads.virtual("parley-transfer");

  /** What an application asked for. */
  public enum Kind {
    FETCH,
    /** At the sender. */
    TELL,
    /** The same at the receiver. */
    DELIVERY,
    /** At its reader. */
    STREAM
  }

  /** Must not block. */
  public interface Listener {
    void ended(Kind kind, long bytes, long elapsedNs, boolean failed);
  }

  /** One that is under way. */
  final class Ticket {
    final AtomicLong bytes = new AtomicLong();

    private final Kind kind;
    private final long beganNs = System.nanoTime();
    private final AtomicBoolean ended = new AtomicBoolean();

    private Ticket(Kind kind) {
      this.kind = kind;
    }

    /** Only the first call counts. */
    void end(boolean failed) {
      if (!ended.getAndSet(true)) {
        underWay.decrementAndGet();
        long elapsedNs = System.nanoTime() - beganNs;
        listeners.forEach(listener -> listener.ended(kind, bytes.get(), elapsedNs, failed));
      }
    }
  }

  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicInteger underWay = new AtomicInteger();
  private volatile boolean refusing;

  public void listen(Listener listener) {
    listeners.add(listener);
  }

  /** Runs a fetch of so many bytes, which blocks, on a thread of its own. */
  public <T> CompletableFuture<T> startFetch(long bytes, Supplier<T> fetch) {
    try {
      Ticket ticket = begin(Kind.FETCH);
      return CompletableFuture.supplyAsync(fetch, THREADS)
          .whenComplete(
              (_, failure) -> {
                ticket.bytes.set(failure == null ? bytes : 0);
                ticket.end(failure != null);
              });
    } catch (Refusal stopping) {
      return CompletableFuture.failedFuture(stopping);
    }
  }

  /** Throws {@link Refusal} once the node is shutting down. */
  Ticket begin(Kind kind) {
    underWay.incrementAndGet();
    var ticket = new Ticket(kind);
    if (refusing) {
      ticket.end(true);
      throw new Refusal(ClusterNode.STOPPING);
    }
    return ticket;
  }

  void refuseNew() {
    refusing = true;
  }

  boolean areUnderWay() {
    return underWay.get() > 0;
  }
}
