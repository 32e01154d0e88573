package io.parley.internal.request;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.parley.internal.actor.RootActor;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.dispatch.DispatcherPrerequisites;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;

/** Real actors whose mailboxes run only when the test's own thread says so. */
public final class ManualActors implements AutoCloseable {
  // Static because Pekko builds the executor from a class name.
  private static final Queue<Runnable> MAILBOXES = new ConcurrentLinkedQueue<>();

  private record Spawn(Consumer<ActorContext<Spawn>> action) {}

  private final ActorSystem<Spawn> system =
      ActorSystem.create(
          Behaviors.receive(
              (context, spawn) -> {
                spawn.action.accept(context);
                return Behaviors.same();
              }),
          "scripted",
          ConfigFactory.parseMap(
              Map.of(
                  "manual.type",
                  "Dispatcher",
                  "manual.executor",
                  Configurator.class.getName(),
                  "pekko.use-slf4j",
                  "off",
                  "pekko.loglevel",
                  "WARNING")));

  ActorRef<RootActor.Command> spawnRoot() {
    var root = new CompletableFuture<ActorRef<RootActor.Command>>();
    system.tell(
        new Spawn(
            context ->
                root.complete(
                    context.spawnAnonymous(
                        RootActor.create(() -> {}, () -> {}),
                        DispatcherSelector.fromConfig("manual")))));
    return root.join();
  }

  /** Runs mailboxes until all are empty. */
  void run() {
    for (Runnable mailbox; (mailbox = MAILBOXES.poll()) != null; ) {
      mailbox.run();
    }
  }

  @Override
  public void close() {
    system.terminate();
    while (!system.whenTerminated().isCompleted()) {
      run();
      Thread.onSpinWait();
    }
  }

  /** Pekko's way in. */
  public static final class Configurator extends ExecutorServiceConfigurator {
    public Configurator(Config config, DispatcherPrerequisites prerequisites) {
      super(config, prerequisites);
    }

    @Override
    public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
      return QueueingExecutor::new;
    }
  }

  private static final class QueueingExecutor extends AbstractExecutorService {
    @Override
    public void execute(Runnable mailbox) {
      MAILBOXES.add(mailbox);
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return true;
    }
  }
}
