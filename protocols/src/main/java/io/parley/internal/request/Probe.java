package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** Waits for a message without receiving it. It may claim the message for a later receive. */
public final class Probe extends Expectation {
  private final boolean claiming;
  private @Nullable Arrival found;

  /** What waits for it, and so shares its obstacles, which may be lifted again. */
  @Nullable Operation owner;

  public Probe(Messenger messenger, Group group, int rank, int tag, boolean claiming) {
    super(messenger, group, rank, tag);
    this.claiming = claiming;
  }

  /** The element type that the sender used. */
  public ElementType type() {
    return requireNonNull(found).type;
  }

  /** A receive, not yet started, for the message that this probe claimed. */
  public Receive receive(Layout into, ElementType type) {
    var receive = new Receive(messenger, group, into, type, rank(), tag);
    receive.claimed = requireNonNull(found);
    return receive;
  }

  @Override
  public String describe() {
    return "probe for " + describeEnvelope();
  }

  @Override
  void begin() {
    messenger.matcher.post(this);
  }

  @Override
  boolean consumes() {
    return claiming;
  }

  @Override
  void obstruct(@Nullable Failure why) {
    super.obstruct(why);
    if (owner != null) {
      owner.obstruct(why);
    }
  }

  @Override
  void match(Arrival arrival) {
    found = arrival;
    peer = arrival.peer.id;
    tag = arrival.tag;
    bytes = arrival.bytes;
    if (claiming) {
      messenger.observer.matched(this, arrival, arrival.sendId());
    }
    finish(null);
  }

  @Override
  Behavior<RequestEvent> firstBehavior() {
    throw new IllegalStateException("a probe has no actor");
  }
}
