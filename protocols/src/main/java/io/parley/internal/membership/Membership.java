package io.parley.internal.membership;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * This rank's membership of a group: it holds the user's contexts open, and hears who leaves or
 * revokes.
 */
public final class Membership implements Contexts.Owner {
  /** A notice: its sender has closed the communicator, after all that it sent. */
  private static final byte LEFT = 0;

  /** A notice: the rank that revoked the group. Each member passes it on, in case that one dies. */
  private static final byte REVOKED = 1;

  private final Consumer<Failure> onRevoked;
  private final Messenger messenger;
  private final Group group;

  public Membership(Messenger messenger, Group group, Consumer<Failure> onRevoked) {
    this.onRevoked = onRevoked;
    this.messenger = messenger;
    this.group = group;
    for (Group.Purpose purpose : Group.Purpose.values()) {
      messenger.contexts.open(group.contextOf(purpose), this);
    }
  }

  /** Refuses messages that no posted receive takes. */
  public void close() {
    for (Group.Purpose purpose : Group.Purpose.values()) {
      messenger.contexts.close(group.contextOf(purpose));
    }
  }

  /** Cancels the user's unmatched receives. */
  public void stopReceiving() {
    messenger.matcher.withdrawAll(group, Failure.CLOSED);
  }

  /** For a group whose endpoint stays, so that the others would not learn of it otherwise. */
  public void announceLeaving() {
    tellOthers(ByteBuffer.allocate(1).put(LEFT));
  }

  public Set<Integer> failedRanks() {
    // A rank that was evicted has lost a peer which lives on.
    boolean evicted = group.ownEviction() != null;
    return (evicted ? messenger.peers.verdictsOn(group) : messenger.peers.departuresFrom(group))
        .stream()
            .filter(Departure::dead)
            .map(departure -> group.rankOf(departure.peer()))
            .collect(Collectors.toCollection(TreeSet::new));
  }

  public void acknowledgeFailures() {
    failedRanks().forEach(rank -> group.acknowledgeDeath(group.peerOf(rank)));
    messenger.matcher.recheck(group);
  }

  /**
   * Fails every request that is not matched yet, and all later ones. Transfers under way finish.
   */
  public void revoke(int byRank) {
    if (group.revocation() != null) {
      return;
    }
    var revoked =
        new Failure(
            Failure.Kind.REVOKED, byRank, "rank " + byRank + " has revoked the communicator");
    group.revoke(revoked);
    tellOthers(ByteBuffer.allocate(1 + Integer.BYTES).put(REVOKED).putInt(byRank));
    onRevoked.accept(revoked);
    messenger.defer(this::dropTraffic);
  }

  @Override
  public void onAbort(Failure why) {
    dropTraffic();
  }

  @Override
  public boolean keeps(int peer, int tag, int call, long callBytes) {
    return group.revocation() == null;
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    byte kind = notice.get();
    if ((kind != LEFT && kind != REVOKED) || group.rankOf(peer) < 0) {
      throw new MalformedFrameException("a notice that no member of a group would send");
    } else if (kind == REVOKED) {
      revoke(notice.getInt());
    } else {
      group.noteGone(Departure.left(peer));
      messenger.matcher.recheck(group);
      messenger.contexts.leave(group, Departure.left(peer));
    }
  }

  @Override
  public void onForgetting(Departure departure) {
    if (group.rankOf(departure.peer()) >= 0) {
      group.noteGone(departure);
    }
  }

  private void dropTraffic() {
    messenger.matcher.cancelAll(group, _ -> true);
    for (Group.Purpose purpose : Group.Purpose.values()) {
      messenger.observer.abandoned(group.contextOf(purpose));
      messenger.contexts.dropQueued(group.contextOf(purpose), _ -> true);
    }
  }

  private void tellOthers(ByteBuffer notice) {
    for (int rank = 0; rank < group.size(); rank++) {
      if (rank != group.rank()) {
        messenger.contexts.notify(group.peerOf(rank), group.context(), notice);
      }
    }
  }
}
