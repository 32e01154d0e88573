package io.parley.internal.request;

import static java.util.Objects.requireNonNullElse;

import io.parley.internal.actor.LazyActor;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.match.Wildcard;
import java.util.List;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** A send, receive or probe: an operation with an envelope, which may take a slot and an actor. */
public abstract sealed class PeerOperation extends Operation permits Send, Expectation, SlotWait {
  final Messenger messenger;
  final Group group;
  long context;

  /** With the tag, what was asked for; after a match, what was sent. */
  int peer;

  int tag;
  int call;
  long callBytes;
  long bytes;

  /** What frames name it by; 0 until they need to. */
  long id;

  @Nullable LazyActor<RequestEvent> actor;

  PeerOperation(Messenger messenger, Group group, int rank, int tag) {
    this.messenger = messenger;
    this.group = group;
    this.context = group.context();
    this.peer = group.peerOf(rank);
    this.tag = tag;
  }

  /** Before {@link #start}: moves it to one of the group's contexts for Parley's own messages. */
  public final void useContext(long internal) {
    context = internal;
  }

  /** With {@link #callBytes}, the signature of the collective that this is a step of. */
  public final int call() {
    return call;
  }

  public final long callBytes() {
    return callBytes;
  }

  @Override
  public final List<PeerOperation> awaited() {
    return hasEnded() ? List.of() : List.of(this);
  }

  public final Group group() {
    return group;
  }

  public final long context() {
    return context;
  }

  /** The other side, or {@link Wildcard#ANY} while that is open. */
  public final int peer() {
    return peer;
  }

  public final int rank() {
    return group.rankOf(peer);
  }

  public final int tag() {
    return tag;
  }

  /** The bytes sent, received or probed. */
  public final long bytes() {
    return bytes;
  }

  @Override
  public void start() {
    admit();
  }

  /** Counts it as open, and begins it unless something forbids that. */
  final void admit() {
    messenger.observer.started(this);
    Failure refusal = refusal();
    messenger.counters.openRequests++;
    if (refusal == null) {
      begin();
    } else {
      finish(refusal);
    }
  }

  static boolean hasRoomFor(Messenger messenger) {
    return messenger.counters.openRequests < messenger.tuning.maxRequests()
        && messenger.shutdown.terminalFailure() == null;
  }

  /** Why it may not begin, if so. */
  @Nullable Failure refusal() {
    if (hasRoomFor(messenger)) {
      return group.refusalOf(peer);
    }
    return requireNonNullElse(
        messenger.shutdown.terminalFailure(),
        Failure.of(
            messenger.tuning.maxRequests()
                + " requests are open already; await some, or raise parley.max-requests"));
  }

  abstract void begin();

  /** The behaviour that this request's actor starts in. */
  abstract Behavior<RequestEvent> firstBehavior();

  /** The shortcut: whether an event that ends it may skip the actor, since it has none yet. */
  final boolean mayEndAtOnce() {
    return actor == null && messenger.tuning.shortcut();
  }

  /** Takes an actor at the first event, so that a request which only waits costs none. */
  final void tell(RequestEvent event) {
    if (!hasEnded()) {
      if (actor == null) {
        actor = messenger.actors.acquire(this::firstBehavior);
      }
      actor.tell(event);
    }
  }

  final void finish(@Nullable Failure outcome) {
    // Revoking and evicting end requests by cancelling them, at both ranks.
    Failure failure =
        outcome == null || outcome.kind() == Failure.Kind.TRUNCATED
            ? outcome
            : requireNonNullElse(
                outcome.kind() == Failure.Kind.CANCELLED
                    ? group.refusalOf(peer)
                    : group.revocation(),
                outcome);
    messenger.counters.openRequests--;
    messenger.noteActivity();
    if (id != 0) {
      messenger.inTransfer.remove(this);
    }
    messenger.observer.ended(this, failure);
    end(failure);
  }

  final String describeEnvelope() {
    String who = peer == Wildcard.ANY ? "any rank" : "rank " + rank();
    return who + (tag == Wildcard.ANY ? " with any tag" : " with tag " + tag);
  }
}
