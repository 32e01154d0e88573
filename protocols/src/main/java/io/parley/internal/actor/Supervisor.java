package io.parley.internal.actor;

import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * Spawns an endpoint's actors, and catches what they throw. An exception in one is a broken
 * invariant, after which none can be trusted: it fails the endpoint, not the actor system.
 */
public final class Supervisor {
  private final ActorRef<RootActor.Command> root;
  private final Consumer<Throwable> onCrash;
  private @Nullable Throwable crashCause;

  public Supervisor(ActorRef<RootActor.Command> root, Consumer<Throwable> onCrash) {
    this.root = root;
    this.onCrash = onCrash;
  }

  public <T> LazyActor<T> spawn(Behavior<T> behavior) {
    return new LazyActor<>(root, behavior);
  }

  /**
   * Runs the action, under the endpoint's lock, when an actor of the application has stopped.
   *
   * @return what ends the watch
   */
  public Runnable watch(ActorRef<?> watched, Runnable action) {
    LazyActor<Boolean> watcher =
        spawn(
            Behaviors.setup(
                context -> {
                  context.watchWith(watched, true);
                  return behavior(
                      hasStopped -> {
                        if (hasStopped) {
                          action.run();
                        }
                        return Behaviors.stopped();
                      });
                }));
    return () -> watcher.tell(false);
  }

  /** A behaviour that is supervised. */
  public <T> Behavior<T> behavior(Function<T, Behavior<T>> handler) {
    return Behaviors.receiveMessage(message -> handle(handler, message));
  }

  /** Gives a message to a behaviour's handler, unless the endpoint has crashed. */
  public <T> Behavior<T> handle(Function<T, Behavior<T>> handler, T message) {
    try {
      return crashCause == null ? handler.apply(message) : Behaviors.same();
    } catch (RuntimeException | Error bug) {
      crash(bug);
      return Behaviors.same();
    }
  }

  /** Only the first cause counts. */
  public void crash(Throwable bug) {
    if (crashCause == null) {
      crashCause = bug;
      onCrash.accept(bug);
    }
  }

  public @Nullable Throwable crashCause() {
    return crashCause;
  }
}
