package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.channel.Channel;
import io.parley.internal.group.Failure;
import io.parley.internal.remote.RegisteredLayout;
import io.parley.internal.remote.Walk;
import io.parley.internal.wire.Frame;
import java.util.function.Supplier;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** What senders and receivers share: one-sided transfers, and the states in which they end. */
abstract sealed class RequestActor permits SendActor, ReceiveActor {
  final Messenger messenger;
  final Channel channel;
  private final PeerOperation request;

  /** The request at the other side, once it is known. */
  long partner;

  /** What the peer may read or write. */
  @Nullable RegisteredLayout exposed;

  private @Nullable Walk walk;

  RequestActor(PeerOperation request) {
    this.messenger = request.messenger;
    this.channel = messenger.peers.get(request.peer).channel;
    this.request = request;
  }

  /** After this, no frame is copied from or into the buffer. */
  abstract void stopPayload();

  /** Returns false if the local memory could not be registered. */
  final boolean startWalk(Walk.Plan plan) {
    walk = messenger.oneSided.start(plan, problem -> request.tell(new RequestEvent.Moved(problem)));
    return walk != null;
  }

  /** Handles the end of the walk. */
  final Behavior<RequestEvent> moved(
      @Nullable String problem, Supplier<Behavior<RequestEvent>> next) {
    walk = null;
    if (problem == null) {
      return next.get();
    }
    stopPayload();
    channel.sendControl(Frame.abort(partner, request.id, problem));
    return aborting(Failure.of(problem));
  }

  /** A transfer failed, perhaps because the peer died. Its answer, or its death, tells which. */
  private Behavior<RequestEvent> aborting(Failure own) {
    return messenger.supervisor.behavior(
        event ->
            event instanceof RequestEvent.Failed(var other)
                ? end(other.kind() == Failure.Kind.PEER_FAILED ? other : own)
                : Behaviors.same());
  }

  /** Fails both requests. */
  final Behavior<RequestEvent> fault(String problem) {
    if (partner != 0) {
      channel.sendControl(Frame.abort(partner, 0, problem));
    }
    return end(Failure.of(problem));
  }

  /** The peer broke the protocol. Failing the channel fails this request in turn. */
  final Behavior<RequestEvent> unexpected(RequestEvent event, String state) {
    channel.reject(
        "a %s that was %s was told %s"
            .formatted(request.describe(), state, event.getClass().getSimpleName()));
    return Behaviors.same();
  }

  /** Ends the request, but only when nothing can touch its buffer any more. */
  final Behavior<RequestEvent> end(@Nullable Failure outcome) {
    stopPayload();
    if (walk != null) {
      walk.stop("the request has ended");
      walk = null;
      return endingAfter(RequestEvent.Moved.class, outcome);
    }
    if (exposed != null) {
      if (!exposed.revoke()) {
        messenger.afterPoll(() -> request.tell(new RequestEvent.Retry()));
        return endingAfter(RequestEvent.Retry.class, outcome);
      }
      exposed.release();
    }
    request.finish(outcome);
    return messenger.actors.release(requireNonNull(request.actor));
  }

  private Behavior<RequestEvent> endingAfter(
      Class<? extends RequestEvent> awaited, @Nullable Failure outcome) {
    return messenger.supervisor.behavior(
        event -> awaited.isInstance(event) ? end(outcome) : Behaviors.same());
  }
}
