package io.parley.internal.bulk;

import static java.util.Objects.requireNonNullElse;

import io.parley.internal.cluster.Capability;
import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.DataPlane;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.lending.Lending;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.util.Hmac;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.pekko.actor.Cancellable;
import org.apache.pekko.actor.typed.ActorSystem;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a node has on offer. Thread-safe. */
public final class OpenOffers {
  private static final Logger LOG = LoggerFactory.getLogger(OpenOffers.class);

  private static final Failure NOT_OPEN =
      Failure.of(
          "the offer was closed or has expired, or the reference is not one that its owner made");

  /** A fetch asks for its next piece well within this time. */
  private static final long BETWEEN_PIECES_NS = 500_000_000;

  /** What an offer is for. */
  public enum Use {
    MANY_FETCHES,
    ONE_FETCH,
    /** A part of a tell or a stream, which Parley bounds and closes itself. */
    INTERNAL
  }

  private static final class Offered {
    final Capability whole;
    final Use use;
    final Layout data;
    final @Nullable OfferedFile file;
    volatile boolean fetched;
    volatile Cancellable timer = Cancellable.alreadyCancelled();

    Offered(Capability whole, Use use, Layout data, @Nullable OfferedFile file) {
      this.whole = whole;
      this.use = use;
      this.data = data;
      this.file = file;
    }
  }

  private final ActorSystem<?> system;
  private final ClusterNode node;
  private final Capability.Owner owner;
  private final HeldHeap held;
  private final FileReads reads = new FileReads();
  private final Map<Long, Offered> offers = new ConcurrentHashMap<>();
  private final AtomicLong made = new AtomicLong();
  private final AtomicLong unfetched = new AtomicLong();
  private final AtomicInteger loans = new AtomicInteger();
  private volatile long nextPieceDueNs = System.nanoTime();
  private volatile boolean refusing;

  OpenOffers(ActorSystem<?> system, ClusterNode node) {
    this.system = system;
    this.node = node;
    this.owner = Capability.Owner.here(node.id);
    this.held = new HeldHeap(node.settings.maxOffered);
  }

  /**
   * Lends memory.
   *
   * @param limit null for none
   * @throws Refusal beyond {@code parley.max-offered}
   */
  public Capability open(Layout data, Use use, @Nullable Duration limit) {
    if (use != Use.INTERNAL) {
      held.add(data);
    }
    return open(new Offered(seal(false, data.bytes()), use, data, null), limit);
  }

  /** Throws {@link Refusal} if it cannot be read. */
  public Capability open(Path path) {
    var file = new OfferedFile(path);
    return open(new Offered(seal(true, file.bytes()), Use.MANY_FETCHES, Layout.EMPTY, file), null);
  }

  public void close(Capability whole) {
    Offered offered = offers.remove(whole.offer());
    // A fetch that saw the offer open must not have seen what the caller writes next.
    VarHandle.fullFence();
    if (offered != null && offered.use != Use.INTERNAL) {
      offered.timer.cancel();
      held.remove(offered.data);
      unfetched.addAndGet(offered.fetched ? 0 : 1);
      if (offered.file != null) {
        offered.file.close();
      }
    }
  }

  /** Under the endpoint's lock. */
  void honour(ByteBuffer proof, Lending.Borrower borrower) {
    Claim claim = Claim.read(owner, proof);
    Offered offered = claim == null ? null : offers.get(claim.capability().offer());
    if (claim == null || offered == null || !claim.capability().descendsFrom(offered.whole)) {
      borrower.deny(NOT_OPEN);
    } else if (refusing && claim.first() == 0 && offered.use != Use.INTERNAL) {
      borrower.deny(
          new Failure(
              Failure.Kind.PEER_FAILED, -1, "its owner (" + node.id + ") is shutting down"));
    } else if (offered.file == null) {
      loans.incrementAndGet();
      borrower.lend(
          new Piece(offered, claim, offered.data.slice(claim.position(), claim.bytes()), () -> {}));
    } else {
      loans.incrementAndGet();
      OfferedFile file = offered.file;
      Transfers.THREADS.execute(() -> lendFrom(file, offered, claim, borrower));
    }
  }

  void refuseNewFetches() {
    refusing = true;
  }

  boolean areBeingFetched() {
    return loans.get() > 0 || System.nanoTime() - nextPieceDueNs < 0;
  }

  void closeAll() {
    long forgotten = byUsers().filter(offered -> !offered.fetched).count();
    if (forgotten > 0) {
      LOG.warn("At shutdown, {} open offers had never been fetched", forgotten);
    }
    offers.values().forEach(offered -> close(offered.whole));
  }

  Map<String, Long> counters() {
    return Map.of(
        "offers.open", byUsers().count(),
        "offers.bytes", byUsers().mapToLong(offered -> offered.whole.bytes()).sum(),
        "offers.unfetched", unfetched.get());
  }

  private Stream<Offered> byUsers() {
    return offers.values().stream().filter(offered -> offered.use != Use.INTERNAL);
  }

  private Capability seal(boolean inFile, long bytes) {
    return Capability.toAll(owner, inFile, made.incrementAndGet(), Hmac.newKey(), bytes);
  }

  private Capability open(Offered offered, @Nullable Duration limit) {
    CompletableFuture<DataPlane> _ = node.started();
    Capability whole = offered.whole;
    offers.put(whole.offer(), offered);
    if (offered.use != Use.INTERNAL && !refusing) {
      // The task holds only the key, since a cancelled one stays in the scheduler for a while.
      offered.timer =
          system
              .scheduler()
              .scheduleOnce(
                  requireNonNullElse(limit, node.settings.peerTimeout),
                  () -> review(whole, limit),
                  system.executionContext());
    }
    return whole;
  }

  private void review(Capability whole, @Nullable Duration limit) {
    Offered offered = offers.get(whole.offer());
    if (offered != null && !offered.fetched && !refusing) {
      LOG.warn(
          limit == null
              ? "An offer of {} bytes has not been fetched for {} ms, and stays until it is closed"
              : "An offer of {} bytes expired after {} ms, and was never fetched",
          whole.bytes(),
          requireNonNullElse(limit, node.settings.peerTimeout).toMillis());
    }
    if (limit != null) {
      close(whole);
    }
  }

  private void lendFrom(OfferedFile file, Offered offered, Claim claim, Lending.Borrower borrower) {
    Endpoint endpoint = node.running().orElseThrow().endpoint;
    try {
      byte[] piece = reads.read(file, claim);
      Layout data = Layout.of(piece).slice(0, claim.bytes());
      endpoint.run(
          () -> borrower.lend(new Piece(offered, claim, data, () -> reads.release(piece))));
    } catch (Refusal unreadable) {
      loans.decrementAndGet();
      endpoint.run(() -> borrower.deny(isOpen(offered) ? unreadable.failure : NOT_OPEN));
    }
    endpoint.driver().handOver();
  }

  private boolean isOpen(Offered offered) {
    return offers.containsKey(offered.whole.offer());
  }

  private final class Piece implements Lending.Loan {
    private final Offered offered;
    private final Claim claim;
    private final Layout data;
    private final Runnable release;

    Piece(Offered offered, Claim claim, Layout data, Runnable release) {
      this.offered = offered;
      this.claim = claim;
      this.data = data;
      this.release = release;
      offered.fetched = true;
    }

    @Override
    public Layout data() {
      return data;
    }

    @Override
    public @Nullable Failure end(boolean sent) {
      release.run();
      if (sent && !claim.isLast()) {
        nextPieceDueNs = System.nanoTime() + BETWEEN_PIECES_NS;
      }
      loans.decrementAndGet();
      if (!isOpen(offered)) {
        return NOT_OPEN;
      } else if (sent
          && offered.use == Use.ONE_FETCH
          && claim.isLast()
          && claim.capability().bytes() == offered.whole.bytes()) {
        close(offered.whole);
      }
      return null;
    }
  }
}
