package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;

/** This rank's membership of a group: it holds the user's contexts open, and hears who leaves. */
public final class Membership implements Contexts.Owner {
  /** A notice: its sender has closed the communicator, after all that it sent. */
  private static final byte LEFT = 0;

  private final Messenger messenger;
  private final Group group;

  public Membership(Messenger messenger, Group group) {
    this.messenger = messenger;
    this.group = group;
    for (Group.Lane lane : Group.Lane.values()) {
      messenger.contexts.open(group.in(lane).context(), this);
    }
  }

  /** Refuses messages that no posted receive takes. */
  public void close() {
    for (Group.Lane lane : Group.Lane.values()) {
      messenger.contexts.close(group.in(lane).context());
    }
  }

  /** Cancels the user's unmatched receives. */
  public void stopReceiving() {
    for (Expectation expectation : messenger.matcher.posted()) {
      if (group.owns(expectation.context) && !Group.isInternal(expectation.context)) {
        messenger.matcher.withdraw(expectation, Failure.CLOSED);
      }
    }
  }

  /** For a group whose endpoint stays, so that the others would not learn of it otherwise. */
  public void announceLeaving() {
    for (int rank = 0; rank < group.size(); rank++) {
      if (rank != group.rank()) {
        messenger.contexts.notify(
            group.peerOf(rank), group.context(), ByteBuffer.allocate(1).put(LEFT));
      }
    }
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    if (notice.get() != LEFT || group.rankOf(peer) < 0) {
      throw new MalformedFrameException("a notice that no member of a group would send");
    }
    group.leavers.putIfAbsent(peer, Departure.left(peer));
    messenger.matcher.recheckAll();
  }
}
