package io.parley.internal.membership;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/**
 * Spreads one rank's abort, which fails a root group and all that are made from it, at every rank.
 */
public final class Aborts implements Contexts.Owner {
  private final Messenger messenger;
  private final Group root;

  /** The groups that are open, as {@link Evictions} keeps them. */
  private final Set<Group> groups;

  Aborts(Messenger messenger, Group root, Set<Group> groups) {
    this.messenger = messenger;
    this.root = root;
    this.groups = groups;
  }

  /** This rank aborts. */
  public static void begin(Messenger messenger, Group any, int status) {
    if (messenger.contexts.ownerOf(any.root().abortContext()) instanceof Aborts aborts) {
      aborts.spread(any.root().rank(), status);
    }
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    int rank = notice.getInt();
    int status = notice.getInt();
    if (root.rankOf(peer) < 0) {
      throw new MalformedFrameException("a notice that no member of a group would send");
    }
    spread(rank, status);
  }

  /** Each rank passes it on, in case the first ends before all have heard. */
  private void spread(int byRank, int status) {
    if (root.abortCause() != null) {
      return;
    }
    Failure why = Failure.of("rank " + byRank + " has called abort with status " + status);
    root.abort(why);
    ByteBuffer notice = ByteBuffer.allocate(2 * Integer.BYTES).putInt(byRank).putInt(status);
    for (int rank = 0; rank < root.size(); rank++) {
      if (rank != root.rank()) {
        messenger.contexts.notify(root.peerOf(rank), root.abortContext(), notice);
      }
    }
    messenger.shutdown.noteAbortTold();
    List.copyOf(groups).forEach(this::failIfAborted);
  }

  /** Deferred in part, since the group's contexts may be still opening. */
  void failIfAborted(Group group) {
    Failure why = root.abortCause();
    if (why != null) {
      group.revoke(why);
      messenger.defer(() -> messenger.contexts.tellOwners(group, owner -> owner.onAbort(why)));
    }
  }
}
