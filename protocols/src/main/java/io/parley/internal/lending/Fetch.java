package io.parley.internal.lending;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.ActorOperation;
import io.parley.internal.request.Receive;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** One fetch. It ends once the owner has answered and the buffer is free. */
final class Fetch extends ActorOperation<Fetch.Event> {
  sealed interface Event {}

  /**
   * The owner has answered, or never will. The failure is null if the bytes are good.
   *
   * @param denied whether the failure lies in the offer, not in the transfer
   */
  private record Answered(@Nullable Failure failure, boolean denied) implements Event {}

  private record Received(@Nullable Failure failure) implements Event {}

  final int owner;
  private final Lending lending;
  private final Layout claim;
  private final Layout into;
  private int tag;

  /** Null once it has ended. */
  private @Nullable Receive receive;

  Fetch(Lending lending, int owner, Layout claim, Layout into) {
    super(lending.messenger);
    this.lending = lending;
    this.owner = owner;
    this.claim = claim;
    this.into = into;
  }

  @Override
  public void start() {
    Failure obstacle = lending.obstacleTo(owner);
    if (obstacle != null) {
      end(obstacle);
      return;
    }
    tag = lending.enrol(this);
    lending.notify(owner, Lending.FETCH, tag, notice -> notice.put(claim.toArray()));
    Group pair = lending.pairWith(owner);
    var started = new Receive(messenger, pair, into, ElementType.BYTE, pair.size() - 1, tag);
    started.useContext(Group.LENDING_CONTEXT);
    started.listen(_ -> onReceived(started.failure()));
    receive = started;
    started.start();
  }

  @Override
  public String describe() {
    return "fetch of " + into.bytes() + " bytes";
  }

  /** Stops the transfer, and does not wait for the owner's answer. */
  @Override
  public void abandon() {
    if (!hasEnded()) {
      lending.notify(owner, Lending.CANCEL, tag, _ -> {});
      onAnswer(Failure.CANCELLED, true);
      if (receive != null) {
        receive.abort(Failure.CANCELLED.message());
      }
    }
  }

  void onAnswer(@Nullable Failure failure, boolean denied) {
    if ((receive == null && maySkipActor()) || hasCrashed()) {
      finish(failure);
    } else {
      tell(new Answered(failure, denied));
    }
  }

  private void onReceived(@Nullable Failure failure) {
    if (failure != null || !maySkipActor()) {
      tell(new Received(failure));
    }
    receive = null;
  }

  @Override
  protected Behavior<Event> firstBehavior() {
    return receive == null ? awaitingAnswer(null) : receiving();
  }

  private Behavior<Event> receiving() {
    return behavior(
        event ->
            switch (event) {
              case Answered(var failure, var _) -> {
                boolean _ = failure != null && receive != null && receive.cancel();
                yield awaitingData(failure);
              }
              case Received(var failure) -> {
                if (failure != null && failure.kind() != Failure.Kind.PEER_FAILED) {
                  lending.notify(owner, Lending.CANCEL, tag, _ -> {});
                }
                yield awaitingAnswer(failure);
              }
            });
  }

  /** A dead owner or a closed offer also breaks the receive, and is then the cause to name. */
  private Behavior<Event> awaitingAnswer(@Nullable Failure own) {
    return behavior(
        event ->
            switch (event) {
              case Answered(var failure, var denied) -> {
                boolean explained = own == null || denied || own.kind() == Failure.Kind.PEER_FAILED;
                yield done(failure != null && explained ? failure : forCaller(own));
              }
              case Received _ -> Behaviors.same();
            });
  }

  private Behavior<Event> awaitingData(@Nullable Failure answer) {
    return behavior(
        event ->
            event instanceof Received(var failure)
                ? done(answer == null ? forCaller(failure) : answer)
                : Behaviors.same());
  }

  /** The caller made no receive, so of that one's kinds of failure only a death concerns it. */
  private static @Nullable Failure forCaller(@Nullable Failure failure) {
    return failure == null || failure.kind() == Failure.Kind.PEER_FAILED
        ? failure
        : Failure.of(failure.message());
  }

  @Override
  protected void finish(@Nullable Failure outcome) {
    lending.retire(this, tag);
    end(outcome);
  }
}
