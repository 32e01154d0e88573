package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.bulk.Bulk;
import io.parley.internal.bulk.Download;
import io.parley.internal.bulk.OpenOffers;
import io.parley.internal.cluster.Capability;
import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import io.parley.internal.job.JobSerializers;
import io.parley.internal.job.LocalJob;
import io.parley.internal.job.ProcessRank;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.rdma.SharedArena;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.UnsafeCheck;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.ExtensionId;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Starts the ranks of a job; or, as an extension, moves bulk data within an application's cluster.
 * No method of the extension blocks.
 */
public final class Parley implements Extension {
  private static final int ANY_RANK = -1;
  private static final int MAX_NAME_CHARS = 64;

  /** By this name Pekko finds the id of a class that {@code pekko.actor.typed.extensions} lists. */
  @SuppressWarnings({"unused", "IdentifierName", "ConstantField"})
  private static final Object MODULE$ = Id.INSTANCE;

  final ClusterNode node;
  final Bulk bulk;
  private final ObjectCodec codec;

  /** The key of this extension. */
  private static final class Id extends ExtensionId<Parley> {
    static final Id INSTANCE = new Id();

    @Override
    public Parley createExtension(ActorSystem<?> system) {
      return new Parley(system);
    }
  }

  private Parley(ActorSystem<?> system) {
    this.node = ClusterNode.embeddedIn(system);
    this.bulk = new Bulk(system, node);
    this.codec = new ObjectCodec(_ -> system.classicSystem());
    node.serve(bulk);
  }

  /**
   * This actor system's Parley, with the {@code parley} settings of its configuration. It starts at
   * first use, and stops with the system, flushing first.
   *
   * @throws IllegalArgumentException if a setting is unknown or wrong
   */
  public static Parley get(ActorSystem<?> system) {
    return Id.INSTANCE.apply(requireNonNull(system, "system"));
  }

  /**
   * Sends a message of any size that the application can serialize, to an actor on any node. A
   * local actor gets the object itself. This node's calls for one actor arrive in call order, and
   * at most once; they have no order against {@link ActorRef#tell}. Leave the message unchanged
   * until the stage has completed.
   *
   * <p>The stage completes when the message is in the mailbox, so waiting for it gives
   * back-pressure. It fails if the message cannot be serialized or read, or the actor has stopped.
   * After a {@link PeerFailedException} the message may have arrived or not.
   */
  public <T> CompletionStage<Done> tell(ActorRef<T> to, T message) {
    CompletableFuture<Done> delivered =
        bulk.outbox.tell(requireNonNull(to, "to"), requireNonNull(message, "message"));
    return named("tell to " + to.path(), delivered, new CompletableFuture<>());
  }

  /**
   * Forms a group with the next nodes that join this name, ranked in member order. Joining a name
   * again forms a new group, in which a node that died can be replaced.
   *
   * <p>It fails, saying who has come, if they disagree on the size or claim one rank twice, and
   * with {@link DeadlineException} if too few come within {@code parley.join-timeout}.
   */
  public CompletionStage<Communicator> join(String group, int size) {
    return joinAs(group, size, ANY_RANK);
  }

  /** As {@link #join(String, int)}, with this rank. Nodes that name none get the others. */
  public CompletionStage<Communicator> join(String group, int size, int rank) {
    if (rank < 0 || rank >= size) {
      throw new IllegalArgumentException(
          "the rank is " + rank + ", but must be from 0 to " + (size - 1));
    }
    return joinAs(group, size, rank);
  }

  /**
   * Lends bytes, without copying them, to whoever is sent the offer's reference. Leave them
   * unchanged until the offer is closed.
   *
   * @throws ParleyException if open offers would hold more of the heap than {@code
   *     parley.max-offered}
   */
  public Offer offer(Buffer data) {
    return offer(requireNonNull(data, "data"), OpenOffers.Use.MANY_FETCHES, null);
  }

  /** An {@link #offer(Buffer)} that closes by itself after a time of at most 100 days. */
  public Offer offer(Buffer data, Duration limit) {
    return offer(requireNonNull(data, "data"), OpenOffers.Use.MANY_FETCHES, checked(limit));
  }

  /** An {@link #offer(Buffer, Duration)} that also closes once one fetch has taken all of it. */
  public BulkRef offerOnce(Buffer data, Duration limit) {
    return offer(requireNonNull(data, "data"), OpenOffers.Use.ONE_FETCH, checked(limit)).ref();
  }

  /**
   * Lends a file, which is opened now and read as it is fetched. It may be deleted meanwhile, but a
   * write to it fails the fetches.
   *
   * @throws ParleyException if it cannot be read
   */
  public Offer offer(Path file) {
    requireNonNull(file, "file");
    return offer(() -> bulk.offers.open(file));
  }

  /**
   * Runs a source for one reader, on any node. It is cancelled when that reader cancels or dies, or
   * if none has come within {@code parley.stream-timeout}.
   */
  public StreamRef offer(Source<ByteString, ?> source) {
    return new StreamRef(bulk.streams.offer(requireNonNull(source, "source")));
  }

  /**
   * The elements of an offered stream. A slow reader slows the writer. It fails with a {@link
   * ParleyException} if the writer fails, or the stream has had another reader.
   */
  public Source<ByteString, NotUsed> source(StreamRef ref) {
    return bulk.streams.source(ref.key, failure -> named("reading " + ref, failure));
  }

  /**
   * Copies the referenced bytes to the start of a buffer, which belongs to Parley until the stage
   * has completed. It fails if the offer is closed, and with {@link PeerFailedException} if its
   * owner is gone; the buffer may then hold anything. Cancelling the stage's future stops the
   * fetch, and so does a timeout on it.
   *
   * @throws IllegalArgumentException if the buffer is too small or read-only
   */
  public CompletionStage<Status> fetch(BulkRef ref, Buffer into) {
    if (into.bytes() < ref.bytes()) {
      throw new IllegalArgumentException(
          "the reference is to %s bytes, but the buffer holds %s; use a larger one, or fetch a slice"
              .formatted(ref.bytes(), into.bytes()));
    }
    Layout target = into.writable().slice(0, ref.bytes());
    return download(
        ref,
        download -> {
          download.into(target);
          return statusOf(ref, into.type);
        });
  }

  /**
   * As {@link #fetch(BulkRef, Buffer)}, into a file. That appears or is replaced whole, or not at
   * all.
   */
  public CompletionStage<Status> fetch(BulkRef ref, Path file) {
    requireNonNull(file, "file");
    return download(
        ref,
        download -> {
          download.toFile(file);
          return statusOf(ref, ElementType.BYTE);
        });
  }

  /** As {@link #fetch(BulkRef, Buffer)}, into new memory. It fails from 2 GiB on. */
  public CompletionStage<ByteString> fetchBytes(BulkRef ref) {
    return download(ref, download -> ByteString.fromArrayUnsafe(download.toArray()));
  }

  /** As {@link Communicator#newArena}. */
  public Arena newArena() {
    return SharedArena.open();
  }

  private CompletionStage<Communicator> joinAs(String group, int size, int rank) {
    if (group.isEmpty() || group.length() > MAX_NAME_CHARS) {
      throw new IllegalArgumentException(
          "a group's name has 1 to " + MAX_NAME_CHARS + " characters, not " + group.length());
    } else if (size < 1 || size > ClusterNode.MAX_GROUP_SIZE) {
      throw new IllegalArgumentException(
          "a group has 1 to " + ClusterNode.MAX_GROUP_SIZE + " members, not " + size);
    }
    return named(
        "join of \"" + group + "\"",
        node.join(
            group,
            size,
            rank,
            (endpoint, members) -> new Communicator(endpoint, members, Closing.Scope.GROUP, codec)),
        new CompletableFuture<>());
  }

  private Offer offer(Buffer data, OpenOffers.Use use, @Nullable Duration limit) {
    return offer(() -> bulk.offers.open(data.layout, use, limit));
  }

  private Offer offer(Supplier<Capability> opening) {
    try {
      return new Offer(bulk.offers, opening.get());
    } catch (Refusal refusal) {
      throw Outcomes.exception("offer", refusal.failure);
    }
  }

  private static Duration checked(Duration limit) {
    if (!limit.isPositive() || limit.toDays() > 100) {
      throw new IllegalArgumentException(
          "an offer's time limit is above 0 and at most 100 days, not " + limit);
    }
    return limit;
  }

  private <T> CompletionStage<T> download(BulkRef ref, Function<Download, T> how) {
    Download download = bulk.download(ref.capability);
    return named(
        "fetch of " + ref.bytes() + " bytes",
        bulk.transfers.startFetch(ref.bytes(), () -> how.apply(download)),
        new StoppingFuture<>(download::stop));
  }

  private static Status statusOf(BulkRef ref, ElementType type) {
    return new Status(Communicator.NO_PEER, Communicator.ANY_TAG, type, ref.bytes());
  }

  /** Fails with Parley's exception itself, not one wrapped in another, which suits pipeToSelf. */
  private static <T> CompletionStage<T> named(
      String call, CompletionStage<T> stage, CompletableFuture<T> result) {
    CompletionStage<?> _ =
        stage.whenComplete(
            (value, failure) -> {
              if (failure == null) {
                result.complete(value);
              } else {
                result.completeExceptionally(named(call, failure));
              }
            });
    return result;
  }

  private static Throwable named(String call, Throwable wrapped) {
    Throwable failure = Outcomes.unwrap(wrapped);
    return failure instanceof Refusal refusal ? Outcomes.exception(call, refusal.failure) : failure;
  }

  /**
   * Joins the job that this process is a rank of, as the launcher, a scheduler or the {@code
   * PARLEY_} variables say. A process started by itself is rank 0 of 1. Under a scheduler, it waits
   * for the other ranks to start, for up to {@code parley.join-timeout}.
   *
   * @return the communicator of all ranks; closing it leaves the job
   * @throws IllegalArgumentException if a {@code parley} setting is unknown or wrong
   * @throws IllegalStateException if this process has joined its job before
   * @throws ParleyException if the job across hosts cannot form
   */
  public static Communicator init() {
    UnsafeCheck.check();
    try {
      return worldOf(Rank.current().orElseGet(ProcessRank::init));
    } catch (JobFailure failure) {
      throw Outcomes.exception(failure);
    }
  }

  /**
   * Runs a program on so many ranks, each a thread of this JVM, and blocks until all have ended.
   *
   * <p>When a rank throws, calls that need it fail, ranks that still run after two seconds are
   * interrupted, and its exception is thrown here; a checked one as the cause of a {@link
   * ParleyException}.
   *
   * @throws IllegalArgumentException if a {@code parley} setting is unknown or wrong
   */
  public static void run(int ranks, Program program) {
    requireNonNull(program, "program");
    UnsafeCheck.check();
    var aborted = new AtomicReference<@Nullable Failure>();
    try {
      LocalJob.run(
          ranks,
          rank -> {
            program.run(worldOf(rank));
            Optional<Failure> cause =
                rank.endpoint().locked(() -> Optional.ofNullable(rank.world().abortCause()));
            cause.ifPresent(aborted::set);
          },
          Outcomes::explains);
    } catch (JobFailure failure) {
      throw Outcomes.exception(failure);
    }
    Failure abort = aborted.get();
    if (abort != null) {
      throw Outcomes.exception("the job", abort);
    }
  }

  private static Communicator worldOf(Rank rank) {
    Endpoint endpoint = rank.endpoint();
    var jobCodec = new ObjectCodec(new JobSerializers()::systemFor);
    return endpoint.locked(
        () -> {
          var world = new Communicator(endpoint, rank.world(), Closing.Scope.JOB, jobCodec);
          endpoint.messenger().contexts.stopExpecting();
          return world;
        });
  }
}
