package io.parley.internal.protocol;

import io.parley.internal.match.Place;
import org.jspecify.annotations.Nullable;

/** A receive or a probe: an operation that waits for a message to fit its envelope. */
public abstract sealed class Expectation extends PeerOperation permits Receive, Probe {
  /** Not null while it waits in the matcher. */
  @Nullable Place<Expectation> place;

  Expectation(Messenger messenger, Group group, int rank, int tag) {
    super(messenger, group, rank, tag);
  }

  /** Whether a match removes the message from the queue. */
  abstract boolean consumes();

  abstract void match(Arrival arrival);

  @Override
  public final boolean cancel() {
    boolean unmatched = place != null;
    if (unmatched) {
      messenger.matcher.withdraw(this, Failure.CANCELLED);
    }
    return unmatched;
  }
}
