package io.parley.samples.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.samples.nodes.Jvms;
import io.parley.samples.nodes.Wire;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Down;
import org.jspecify.annotations.Nullable;

/** Keeps the model between epochs, so that a worker's death costs only the epoch under way. */
final class Coordinator {
  static final int EPOCHS = 6;

  private static final int VICTIM = 1;
  private static final int FATAL_EPOCH = 3;
  private static final int FATAL_STEP = 2;

  sealed interface Command {}

  record Ready(int rank, ActorRef<Worker.Command> worker) implements Command, Wire {}

  record Progress(int steps) implements Command, Wire {}

  record Trained(BulkRef model) implements Command, Wire {}

  record Interrupted(int rank, String cause) implements Command, Wire {}

  private record Started(int rank, Process process) implements Command {}

  private record Exited(int rank, Process process) implements Command {}

  private record Saved(double error) implements Command {}

  private record Failed(String cause) implements Command {}

  private final ActorContext<Command> context;
  private final Jvms jvms;
  private final CompletableFuture<double[]> outcome;
  private final Parley parley;
  private final Executor blocking;
  private final double[] model = new double[Regression.WEIGHTS];
  private final Map<Integer, Process> processes = new HashMap<>();
  private final Map<Integer, ActorRef<Worker.Command>> workers = new HashMap<>();
  private @Nullable Offer loan;
  private @Nullable Process killed;
  private boolean replaced;
  private int epoch = 1;

  private Coordinator(
      ActorContext<Command> context, Jvms jvms, CompletableFuture<double[]> outcome) {
    this.context = context;
    this.jvms = jvms;
    this.outcome = outcome;
    this.parley = Parley.get(context.getSystem());
    this.blocking = context.getSystem().dispatchers().lookup(DispatcherSelector.blocking());
  }

  /** Completes {@code outcome} with the trained model. */
  static Behavior<Command> create(Jvms jvms, CompletableFuture<double[]> outcome) {
    return Behaviors.setup(
        context -> {
          var coordinator = new Coordinator(context, jvms, outcome);
          for (int rank = 0; rank < Regression.WORKERS; rank++) {
            coordinator.startWorker(rank);
          }
          return Behaviors.receiveMessage(coordinator::handle);
        });
  }

  private Behavior<Command> handle(Command command) {
    switch (command) {
      case Started(int rank, Process process) -> {
        processes.put(rank, process);
        context.pipeToSelf(process.onExit(), (_, _) -> new Exited(rank, process));
      }
      case Ready(int rank, var worker) -> {
        System.out.println("Worker " + rank + " is ready at " + worker.path().address());
        workers.put(rank, worker);
        if (workers.size() == Regression.WORKERS) {
          beginEpoch();
        }
      }
      case Progress(int steps) -> {
        if (killed == null && epoch == FATAL_EPOCH && steps == FATAL_STEP) {
          System.out.println("Killing worker " + VICTIM + "'s JVM, amid epoch " + epoch);
          killed = requireNonNull(processes.get(VICTIM)).destroyForcibly();
        }
      }
      case Trained(BulkRef trained) -> save(trained);
      case Saved(double error) -> endEpoch(error);
      case Interrupted(int rank, String cause) -> recover("Worker " + rank + " stopped: " + cause);
      case Exited(int rank, Process process) -> {
        if (!process.equals(killed)) {
          fail("worker " + rank + " exited with status " + process.exitValue());
        }
      }
      case Failed(String cause) -> fail(cause);
    }
    return outcome.isDone() ? Behaviors.ignore() : Behaviors.same();
  }

  private void startWorker(int rank) {
    String self =
        ActorRefResolver.get(context.getSystem()).toSerializationFormat(context.getSelf());
    context.pipeToSelf(
        CompletableFuture.supplyAsync(
            () -> jvms.start(Worker.class, self, Integer.toString(rank)), blocking),
        (process, failure) ->
            failure == null ? new Started(rank, process) : new Failed(Training.describe(failure)));
  }

  private void beginEpoch() {
    if (loan == null) {
      loan = parley.offer(Buffer.of(model));
    }
    var order = new Worker.Train(loan.ref());
    workers.values().forEach(worker -> worker.tell(order));
  }

  private void save(BulkRef trained) {
    requireNonNull(loan).close(); // The fetch is about to change its bytes.
    loan = null;
    context.pipeToSelf(
        parley
            .fetch(trained, Buffer.of(model))
            .thenApplyAsync(_ -> Regression.largestError(model), blocking),
        (error, failure) ->
            failure == null ? new Saved(error) : new Failed(Training.describe(failure)));
  }

  private void endEpoch(double error) {
    String bar = "###".repeat(epoch) + "...".repeat(EPOCHS - epoch);
    System.out.printf(Locale.ROOT, "  [%s]  epoch %d  largest error %.1e%n", bar, epoch, error);
    if (epoch++ < EPOCHS) {
      beginEpoch();
    } else {
      outcome.complete(model);
    }
  }

  /** Only the planned death is made good, so that any other failure shows. */
  private void recover(String report) {
    if (killed == null || replaced) {
      fail(report);
      return;
    }
    replaced = true;
    System.out.println(report);
    System.out.println("Replacing worker " + VICTIM + ", to repeat epoch " + epoch);
    ActorRef<Worker.Command> dead = requireNonNull(workers.remove(VICTIM));
    Cluster.get(context.getSystem()).manager().tell(new Down(dead.path().address()));
    startWorker(VICTIM);
  }

  private void fail(String cause) {
    outcome.completeExceptionally(new IllegalStateException(cause));
  }
}
