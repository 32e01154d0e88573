package io.parley.internal.protocol;

import java.util.ArrayDeque;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The pool of request actors. Spawning one costs twenty times a mailbox hop. */
final class RequestActors {
  private static final int MAX_IDLE = 1024;

  private final Messenger messenger;
  private final ArrayDeque<Mailslot<RequestEvent>> idleActors = new ArrayDeque<>();
  private final Behavior<RequestEvent> idle;

  RequestActors(Messenger messenger) {
    this.messenger = messenger;
    // Anything but an adoption is left over from the last request.
    this.idle =
        messenger.state(
            event ->
                event instanceof RequestEvent.Adopt(var request)
                    ? request.firstBehavior()
                    : Behaviors.same());
  }

  Mailslot<RequestEvent> adopt(PeerOperation request) {
    Mailslot<RequestEvent> actor =
        idleActors.isEmpty() ? new Mailslot<>(messenger.root, idle) : idleActors.pop();
    actor.tell(new RequestEvent.Adopt(request));
    return actor;
  }

  /** Takes an actor back, and returns its next behaviour. */
  Behavior<RequestEvent> release(Mailslot<RequestEvent> actor) {
    if (idleActors.size() == MAX_IDLE) {
      return Behaviors.stopped();
    }
    idleActors.push(actor);
    return idle;
  }
}
