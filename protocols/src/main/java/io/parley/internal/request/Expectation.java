package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.match.Place;

/** A receive or a probe: an operation that waits for a message to fit its envelope. */
public abstract sealed class Expectation extends PeerOperation permits Receive, Probe {
  final Place<Expectation> place = new Place<>(this);

  Expectation(Messenger messenger, Group group, int rank, int tag) {
    super(messenger, group, rank, tag);
  }

  /** Whether a match removes the message from the queue. */
  abstract boolean consumes();

  abstract void match(Arrival arrival);

  @Override
  public final boolean cancel() {
    boolean unmatched = place.isQueued();
    if (unmatched) {
      messenger.observer.cancelling(this);
      messenger.matcher.withdraw(this, Failure.CANCELLED);
    }
    return unmatched;
  }
}
