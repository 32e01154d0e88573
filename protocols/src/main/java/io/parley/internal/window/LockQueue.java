package io.parley.internal.window;

import java.util.ArrayDeque;
import java.util.BitSet;

/** A window's lock at its target. It is granted in the order asked, so nobody starves. */
final class LockQueue {
  private record Claim(int rank, boolean shared, Runnable grant) {}

  private final ArrayDeque<Claim> waiting = new ArrayDeque<>();
  private final BitSet holders = new BitSet();
  private boolean heldShared;

  /** A rank has one claim at a time. */
  void claim(int rank, boolean shared, Runnable grant) {
    release(rank);
    waiting.add(new Claim(rank, shared, grant));
    grantWhatFits();
  }

  /** Withdraws a claim that waits, too. */
  void release(int rank) {
    holders.clear(rank);
    waiting.removeIf(claim -> claim.rank == rank);
    grantWhatFits();
  }

  private void grantWhatFits() {
    while (!waiting.isEmpty() && (holders.isEmpty() || (heldShared && waiting.element().shared))) {
      Claim next = waiting.remove();
      holders.set(next.rank);
      heldShared = next.shared;
      next.grant.run();
    }
  }
}
