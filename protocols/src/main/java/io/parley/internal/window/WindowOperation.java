package io.parley.internal.window;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.remote.Walk;
import io.parley.internal.request.ActorOperation;
import io.parley.internal.request.PeerOperation;
import java.util.Locale;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** One order from this rank. It ends once the target has carried it out and the buffer is free. */
final class WindowOperation extends ActorOperation<WindowOperation.Event> {
  sealed interface Event {}

  /** The target has answered, or never will. The failure is null if it carried the order out. */
  private record Answered(@Nullable Failure failure) implements Event {}

  /** The send, receive or walk that moves the data has ended. */
  private record Moved(@Nullable Failure failure) implements Event {}

  /** Nobody waits for this lock any longer. */
  private record Abandoned() implements Event {}

  final Order order;
  private final Origin origin;

  /** What goes to the target, and where the data of its answer goes. */
  private final Layout data;

  private final Layout result;

  /** At most one of these two is moving the data. */
  private @Nullable PeerOperation transfer;

  private @Nullable Walk walk;

  WindowOperation(Origin origin, Order order, Layout data, Layout result) {
    super(origin.context.messenger());
    this.origin = origin;
    this.order = order;
    this.data = data;
    this.result = result;
  }

  @Override
  public void start() {
    origin.submit(this);
  }

  /** Only a wait for a lock can last; the rest end by themselves. */
  @Override
  public void abandon() {
    if (order.verb() == Order.Verb.LOCK || order.verb() == Order.Verb.LOCK_SHARED) {
      tell(new Abandoned());
    }
  }

  @Override
  public String describe() {
    return order.verb().name().toLowerCase(Locale.ROOT).replace('_', ' ')
        + " at rank "
        + origin.rank;
  }

  /** Straight to or from the target's memory. Returns false if this side cannot be registered. */
  boolean moveDirectly(Route route, RemoteSegments segments) {
    boolean getting = order.verb() == Order.Verb.GET;
    var direction = getting ? Walk.Direction.GET : Walk.Direction.PUT;
    var plan = new Walk.Plan(direction, route, getting ? result : data, segments, order.position());
    walk = messenger.oneSided.start(plan, problem -> onWalkEnded(direction, problem));
    return walk != null;
  }

  void sendOrder() {
    WindowContext context = origin.context;
    if (order.isInline()) {
      try {
        context.notify(origin.rank, order.encode(data.toArray()));
      } catch (IllegalStateException _) {
        onAnswer(Failure.of(Layout.CLOSED_ARENA));
      }
      return;
    }
    context.notify(origin.rank, order.encode(0));
    PeerOperation started =
        order.verb() == Order.Verb.GET
            ? context.receive(result, origin.rank, order)
            : context.send(data, origin.rank, order);
    transfer = started;
    started.listen(_ -> onTransferEnded(started.failure()));
    started.start();
  }

  /** The target has carried the order out, and answered with these bytes. */
  void onDone(byte[] answer) {
    Failure failure = null;
    try {
      if (order.isInline() && answer.length == result.bytes()) {
        Layout.of(answer).copyTo(result);
      }
    } catch (IllegalStateException _) {
      failure = Failure.of(Layout.CLOSED_ARENA);
    }
    onAnswer(failure);
  }

  void onAnswer(@Nullable Failure failure) {
    if (walk == null && ((transfer == null && maySkipActor()) || hasCrashed())) {
      finish(failure);
    } else if (walk != null && hasCrashed()) {
      walk.stop("this rank's engine failed");
    } else {
      tell(new Answered(failure));
    }
  }

  private void onTransferEnded(@Nullable Failure failure) {
    if (failure != null || !maySkipActor()) {
      tell(new Moved(failure));
    }
    transfer = null;
  }

  private void onWalkEnded(Walk.Direction direction, @Nullable String problem) {
    messenger.counters.countMoved(direction, problem == null ? order.length() : 0);
    Failure failure = problem == null ? null : Failure.of(problem);
    if ((failure == null && maySkipActor()) || hasCrashed()) {
      finish(failure);
    } else {
      tell(new Moved(failure));
    }
    walk = null;
  }

  @Override
  protected Behavior<Event> firstBehavior() {
    return walk == null && transfer == null ? awaitingAnswer(null) : moving(walk != null);
  }

  /** The data is on its way. A direct move needs no answer, since the target takes no part. */
  private Behavior<Event> moving(boolean direct) {
    return behavior(
        event ->
            switch (event) {
              case Answered(var failure) -> awaitData(failure);
              case Moved(var failure) when failure == null ->
                  direct ? done(null) : awaitingAnswer(null);
              case Moved(var failure) -> {
                // An empty get finds out whether a direct move failed because the target died.
                Order.Verb verb = direct ? Order.Verb.GET : Order.Verb.CANCEL;
                origin.context.notify(origin.rank, Order.of(verb, order.id()).encode(0));
                yield direct ? checkingTarget(failure) : awaitingAnswer(failure);
              }
              case Abandoned _ -> Behaviors.same();
            });
  }

  /** The buffer is free. {@code own} is this side's failure, which outranks the target's. */
  private Behavior<Event> awaitingAnswer(@Nullable Failure own) {
    return behavior(
        event ->
            switch (event) {
              case Answered(var failure) -> done(own == null ? failure : own);
              case Abandoned _ -> {
                origin.unlock().start();
                yield done(Failure.CANCELLED);
              }
              case Moved _ -> Behaviors.same();
            });
  }

  /** A direct move has failed. If the target turns out to be gone, that is the cause to name. */
  private Behavior<Event> checkingTarget(@Nullable Failure own) {
    return behavior(
        event ->
            event instanceof Answered(var failure)
                ? done(failure == null ? own : failure)
                : Behaviors.same());
  }

  private Behavior<Event> awaitData(@Nullable Failure failure) {
    if (failure != null && walk != null) {
      walk.stop(failure.message());
    } else if (failure != null && transfer != null) {
      boolean _ = transfer.cancel();
    }
    return awaitingData(failure);
  }

  /** The target's side of a get may succeed, and say so, before this side fails. */
  private Behavior<Event> awaitingData(@Nullable Failure answer) {
    return behavior(
        event ->
            switch (event) {
              case Moved(var failure) -> done(answer == null ? failure : answer);
              case Answered(var failure) -> awaitData(answer == null ? failure : answer);
              case Abandoned _ -> Behaviors.same();
            });
  }

  @Override
  protected void finish(@Nullable Failure outcome) {
    Failure failure = outcome == null ? null : origin.causeOf(outcome);
    origin.retire(this, failure);
    end(failure);
  }
}
