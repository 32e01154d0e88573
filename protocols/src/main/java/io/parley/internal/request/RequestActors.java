package io.parley.internal.request;

import io.parley.internal.actor.LazyActor;
import io.parley.internal.actor.Supervisor;
import java.util.ArrayDeque;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The pool of request actors. Spawning one costs twenty times a mailbox hop. */
final class RequestActors {
  private static final int MAX_IDLE = 1024;

  private final Supervisor supervisor;
  private final ArrayDeque<LazyActor<RequestEvent>> idleActors = new ArrayDeque<>();
  private final Behavior<RequestEvent> idle;

  RequestActors(Supervisor supervisor) {
    this.supervisor = supervisor;
    // Anything but an adoption is left over from the last request.
    this.idle =
        supervisor.behavior(
            event ->
                event instanceof RequestEvent.Adopt(var request)
                    ? request.firstBehavior()
                    : Behaviors.same());
  }

  LazyActor<RequestEvent> adopt(PeerOperation request) {
    LazyActor<RequestEvent> actor =
        idleActors.isEmpty() ? supervisor.spawn(idle) : idleActors.pop();
    actor.tell(new RequestEvent.Adopt(request));
    return actor;
  }

  /** Takes an actor back, and returns its next behaviour. */
  Behavior<RequestEvent> release(LazyActor<RequestEvent> actor) {
    if (idleActors.size() == MAX_IDLE) {
      return Behaviors.stopped();
    }
    idleActors.push(actor);
    return idle;
  }
}
