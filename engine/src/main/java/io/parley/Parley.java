package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.job.LocalJob;
import io.parley.internal.job.ProcessRank;
import io.parley.internal.rdma.SharedArena;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.Rank;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Extension;
import org.apache.pekko.actor.typed.ExtensionId;

/**
 * Starts the ranks of a job; or, as an extension, moves bulk data within an application's cluster.
 * No method of the extension blocks.
 */
public final class Parley implements Extension {
  private static final int ANY_RANK = -1;
  private static final int MAX_NAME_CHARS = 64;

  private final ActorSystem<?> system;
  private final ClusterNode node;

  /** A class of its own, so that a job does not load what only a cluster needs. */
  private static final class Id extends ExtensionId<Parley> {
    static final Id INSTANCE = new Id();

    @Override
    public Parley createExtension(ActorSystem<?> system) {
      return new Parley(system);
    }
  }

  private Parley(ActorSystem<?> system) {
    this.system = system;
    this.node = ClusterNode.embeddedIn(system);
  }

  /**
   * This actor system's Parley, with the {@code parley} settings of its configuration. It starts at
   * first use, and stops with the system, flushing first.
   *
   * @throws IllegalStateException if the system's provider is not {@code cluster}
   * @throws IllegalArgumentException if a setting is unknown or wrong
   */
  public static Parley get(ActorSystem<?> system) {
    return Id.INSTANCE.apply(requireNonNull(system, "system"));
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
   */
  public Offer offer(Buffer data) {
    requireNonNull(data, "data");
    node.start(_ -> {});
    return new Offer(node.offers, data);
  }

  /** An {@link #offer(Buffer)} that closes by itself after a time of at most 100 days. */
  public Offer offer(Buffer data, Duration limit) {
    if (!limit.isPositive() || limit.toDays() > 100) {
      throw new IllegalArgumentException(
          "an offer's time limit is above 0 and at most 100 days, not " + limit);
    }
    Offer offer = offer(data);
    offer.closeAfter(limit, system);
    return offer;
  }

  /**
   * Copies the referenced bytes to the start of a buffer, which belongs to Parley until the stage
   * has completed. It fails if the offer is closed, and with {@link PeerFailedException} if its
   * owner is gone; the buffer may then hold anything.
   *
   * @throws IllegalArgumentException if the buffer is too small or read-only
   */
  public CompletionStage<Status> fetch(BulkRef ref, Buffer into) {
    if (into.bytes() < ref.bytes()) {
      throw new IllegalArgumentException(
          ("the reference is to %s bytes, but the buffer holds %s; use a larger one, or"
                  + " fetch a slice")
              .formatted(ref.bytes(), into.bytes()));
    }
    var status = new Status(Communicator.NO_PEER, Communicator.ANY_TAG, into.type, ref.bytes());
    return named(
        "fetch of " + ref.bytes() + " bytes",
        node.fetch(ref.capability, into.writable().slice(0, ref.bytes()))
            .thenCompose(
                started -> Outcomes.stage(started.endpoint(), started.operation(), () -> status)));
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
            (endpoint, members) -> new Communicator(endpoint, members, Closing.Scope.GROUP)));
  }

  /** Fails with Parley's exception itself, not one wrapped in another, which suits pipeToSelf. */
  private static <T> CompletionStage<T> named(String call, CompletionStage<T> stage) {
    var result = new CompletableFuture<T>();
    CompletionStage<?> _ =
        stage.whenComplete(
            (value, wrapped) -> {
              if (wrapped == null) {
                result.complete(value);
                return;
              }
              Throwable failure = Outcomes.unwrap(wrapped);
              result.completeExceptionally(
                  failure instanceof ClusterNode.Refusal refusal
                      ? Outcomes.exception(call, refusal.failure)
                      : failure);
            });
    return result;
  }

  /**
   * Joins the job that this process is a rank of, as the launcher, a scheduler or the {@code
   * PARLEY_} variables say. A process started by itself is rank 0 of 1. Across hosts, it waits for
   * the other ranks to start, for up to {@code parley.join-timeout}.
   *
   * @return the communicator of all ranks; closing it leaves the job
   * @throws IllegalArgumentException if a {@code parley} setting is unknown or wrong
   * @throws IllegalStateException if this process has joined its job before
   * @throws ParleyException if the job across hosts cannot form
   */
  public static Communicator init() {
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
    try {
      LocalJob.run(ranks, rank -> program.run(worldOf(rank)), Outcomes::explains);
    } catch (JobFailure failure) {
      throw Outcomes.exception(failure);
    }
  }

  private static Communicator worldOf(Rank rank) {
    Endpoint endpoint = rank.endpoint();
    return endpoint.locked(
        () -> {
          var world = new Communicator(endpoint, rank.world(), Closing.Scope.JOB);
          endpoint.messenger().contexts.stopExpecting();
          return world;
        });
  }
}
