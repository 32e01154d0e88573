package io.parley.internal.window;

import io.parley.internal.group.Failure;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A window's lock at its target. It is granted in the order asked, so nobody starves. */
final class LockQueue {
  private record Claim(int rank, boolean shared, Runnable grant, Consumer<Failure> refuse) {}

  private final ArrayDeque<Claim> waiting = new ArrayDeque<>();
  private final BitSet holders = new BitSet();
  private boolean heldShared;
  private @Nullable Failure broken;

  /** A rank has one claim at a time. */
  void claim(int rank, boolean shared, Runnable grant, Consumer<Failure> refuse) {
    release(rank);
    waiting.add(new Claim(rank, shared, grant, refuse));
    grantWhatFits();
  }

  /** Withdraws a claim that waits, too. */
  void release(int rank) {
    holders.clear(rank);
    waiting.removeIf(claim -> claim.rank == rank);
    grantWhatFits();
  }

  /** For a rank that is gone. An exclusive holder may have left half an update, so none follows. */
  void forfeit(int rank, Failure why) {
    if (holders.get(rank) && !heldShared) {
      broken = why;
    }
    release(rank);
  }

  private void grantWhatFits() {
    while (broken != null && !waiting.isEmpty()) {
      waiting.remove().refuse.accept(broken);
    }
    while (!waiting.isEmpty() && (holders.isEmpty() || (heldShared && waiting.element().shared))) {
      Claim next = waiting.remove();
      holders.set(next.rank);
      heldShared = next.shared;
      next.grant.run();
    }
  }
}
