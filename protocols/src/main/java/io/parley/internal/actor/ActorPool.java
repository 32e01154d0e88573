package io.parley.internal.actor;

import java.util.ArrayDeque;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * Actors that serve one operation after another. Spawning one costs twenty times a mailbox hop.
 *
 * <p>Each operation has its own type of event. The casts are safe because an operation tells its
 * actor nothing after releasing it, and the idle behaviour drops what is left in the mailbox.
 */
@SuppressWarnings("unchecked")
public final class ActorPool {
  private static final int MAX_IDLE = 1024;

  private record Adopt(Supplier<? extends Behavior<?>> first) {}

  private final Supervisor supervisor;
  private final ArrayDeque<LazyActor<Object>> idleActors = new ArrayDeque<>();
  private final Behavior<Object> idle;

  public ActorPool(Supervisor supervisor) {
    this.supervisor = supervisor;
    this.idle =
        supervisor.behavior(
            event ->
                event instanceof Adopt adopt
                    ? (Behavior<Object>) adopt.first.get()
                    : Behaviors.same());
  }

  /** An actor that starts in the given behaviour. */
  public <T> LazyActor<T> acquire(Supplier<Behavior<T>> first) {
    LazyActor<Object> actor = idleActors.isEmpty() ? supervisor.spawn(idle) : idleActors.pop();
    actor.tell(new Adopt(first));
    return (LazyActor<T>) actor;
  }

  /** Takes an actor back, and returns its next behaviour. */
  public <T> Behavior<T> release(LazyActor<T> actor) {
    if (idleActors.size() == MAX_IDLE) {
      return Behaviors.stopped();
    }
    idleActors.push((LazyActor<Object>) actor);
    return (Behavior<T>) idle;
  }
}
