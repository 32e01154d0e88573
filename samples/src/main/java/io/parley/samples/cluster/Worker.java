package io.parley.samples.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Communicator;
import io.parley.Offer;
import io.parley.Op;
import io.parley.Parley;
import io.parley.samples.nodes.Node;
import io.parley.samples.nodes.Wire;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.actor.typed.javadsl.StashBuffer;
import org.jspecify.annotations.Nullable;

/** Fetches the model, and improves it together with the other workers. */
public final class Worker {
  static final int STEPS_PER_EPOCH = 5;

  sealed interface Command {}

  /** Asks for one epoch, from this model on. */
  record Train(BulkRef model) implements Command, Wire {}

  private record Joined(Communicator group) implements Command {}

  /** The model has had so many of this epoch's steps. */
  private record Reached(int steps) implements Command {}

  private record Failed(Throwable cause) implements Command {}

  private final ActorContext<Command> context;
  private final StashBuffer<Command> stash;
  private final ActorRef<Coordinator.Command> coordinator;
  private final int rank;
  private final Parley parley;
  private final Executor computing;
  private final double[] model = new double[Regression.WEIGHTS];
  private final double[] gradient = new double[Regression.WEIGHTS];
  private @Nullable Communicator group;
  private @Nullable Offer result;

  private Worker(
      ActorContext<Command> context,
      StashBuffer<Command> stash,
      ActorRef<Coordinator.Command> coordinator,
      int rank) {
    this.context = context;
    this.stash = stash;
    this.coordinator = coordinator;
    this.rank = rank;
    this.parley = Parley.get(context.getSystem());
    this.computing = context.getSystem().dispatchers().lookup(DispatcherSelector.blocking());
    coordinator.tell(new Coordinator.Ready(rank, context.getSelf()));
  }

  /** Takes the coordinator's reference and a rank. */
  public static void main(String[] args) throws IOException {
    Node.<Coordinator.Command>runChild(
        Training.CONFIGURATION,
        args[0],
        (node, coordinator) ->
            node.spawn(create(coordinator, Integer.parseInt(args[1])), "worker"));
  }

  private static Behavior<Command> create(ActorRef<Coordinator.Command> coordinator, int rank) {
    return Behaviors.setup(
        context ->
            Behaviors.withStash(1, stash -> new Worker(context, stash, coordinator, rank).idle()));
  }

  private Behavior<Command> idle() {
    return Behaviors.receive(Command.class).onMessage(Train.class, this::begin).build();
  }

  private Behavior<Command> begin(Train order) {
    if (result != null) {
      result.close(); // The fetch is about to change its bytes.
    }
    if (group != null) {
      pipe(parley.fetch(order.model(), Buffer.of(model)), new Reached(0));
    } else {
      context.pipeToSelf(
          parley.join("workers", Regression.WORKERS, rank),
          (joined, failure) -> failure == null ? new Joined(joined) : new Failed(failure));
      stash.stash(order);
    }
    return busy();
  }

  private Behavior<Command> busy() {
    return Behaviors.receiveMessage(
        command ->
            switch (command) {
              case Joined joined -> {
                group = joined.group();
                yield stash.unstashAll(idle());
              }
              case Reached(int steps) when steps < STEPS_PER_EPOCH -> {
                coordinator.tell(new Coordinator.Progress(steps));
                pipe(step(requireNonNull(group)), new Reached(steps + 1));
                yield Behaviors.same();
              }
              case Reached _ -> finish();
              case Failed(Throwable cause) -> giveUp(cause);
              case Train early -> {
                stash.stash(early);
                yield Behaviors.same();
              }
            });
  }

  private CompletionStage<?> step(Communicator workers) {
    return CompletableFuture.runAsync(() -> Regression.gradient(rank, model, gradient), computing)
        .thenCompose(_ -> workers.iallReduce(Buffer.of(gradient), Op.SUM).toCompletionStage())
        .thenRunAsync(() -> Regression.descend(model, gradient), computing);
  }

  /** Every worker has the same bits, so one lends them back. */
  private Behavior<Command> finish() {
    if (rank == 0) {
      result = parley.offer(Buffer.of(model));
      coordinator.tell(new Coordinator.Trained(result.ref()));
    }
    return stash.unstashAll(idle());
  }

  /** A group whose collective has failed is spent. The next order joins a new generation. */
  private Behavior<Command> giveUp(Throwable cause) {
    if (group != null) {
      group.close();
      group = null;
    }
    stash.clear();
    coordinator.tell(new Coordinator.Interrupted(rank, Training.describe(cause)));
    return idle();
  }

  private void pipe(CompletionStage<?> work, Command next) {
    context.pipeToSelf(work, (_, failure) -> failure == null ? next : new Failed(failure));
  }
}
