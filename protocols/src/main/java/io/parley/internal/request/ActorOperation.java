package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.actor.LazyActor;
import io.parley.internal.group.Failure;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/**
 * An operation that is made of notices and requests, and keeps its state in an actor's behaviours.
 * Like a request, it takes the actor only at the first event that does not end it at once.
 *
 * @param <E> its events
 */
public abstract class ActorOperation<E> extends Operation {
  protected final Messenger messenger;
  private @Nullable LazyActor<E> actor;

  protected ActorOperation(Messenger messenger) {
    this.messenger = messenger;
  }

  /** The behaviour for what it is waiting for when it takes its actor. */
  protected abstract Behavior<E> firstBehavior();

  /** Tells its owner, and ends it. */
  protected abstract void finish(@Nullable Failure outcome);

  /** The peer may have acted on it already. */
  @Override
  public final boolean cancel() {
    return false;
  }

  /** The shortcut: whether an event may skip the actor, since there is none yet. */
  protected final boolean maySkipActor() {
    return actor == null && messenger.tuning.shortcut() && !hasEnded();
  }

  /** After a crash no actor handles anything, so the operation must be finished directly. */
  protected final boolean hasCrashed() {
    return messenger.supervisor.crashCause() != null && !hasEnded();
  }

  protected final void tell(E event) {
    if (!hasEnded()) {
      if (actor == null) {
        Behavior<E> first = firstBehavior();
        actor = messenger.actors.acquire(() -> first);
      }
      actor.tell(event);
    }
  }

  protected final Behavior<E> behavior(Function<E, Behavior<E>> handler) {
    return messenger.supervisor.behavior(handler);
  }

  /** Finishes it from one of its behaviours, and gives the actor back. */
  protected final Behavior<E> done(@Nullable Failure outcome) {
    finish(outcome);
    return messenger.actors.release(requireNonNull(actor));
  }
}
