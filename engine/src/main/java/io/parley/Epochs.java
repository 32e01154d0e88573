package io.parley;

import java.util.BitSet;

/** When a rank may access a window: between fences, or while it holds the target's lock. */
final class Epochs {
  private final BitSet locked = new BitSet();
  private final BitSet locking = new BitSet();
  private boolean fenced;
  private boolean accessedSinceFence;

  synchronized void access(int rank) {
    if (!fenced && !locked.get(rank)) {
      throw new IllegalStateException(
          "the window of rank "
              + rank
              + " is not open for access; call fence() first, or lock("
              + rank
              + ")");
    }
    accessedSinceFence = fenced;
  }

  synchronized void fence() {
    int held = locked.isEmpty() ? locking.nextSetBit(0) : locked.nextSetBit(0);
    if (held >= 0) {
      throw new IllegalStateException("fence() while rank " + held + " is locked; unlock it first");
    }
    fenced = true;
    accessedSinceFence = false;
  }

  synchronized void startLocking(int rank) {
    if (locked.get(rank) || locking.get(rank)) {
      throw new IllegalStateException(
          "rank " + rank + " is locked already; a rank holds each lock once");
    } else if (accessedSinceFence) {
      throw new IllegalStateException("lock() after an access between fences; call fence() first");
    }
    fenced = false;
    locking.set(rank);
  }

  synchronized void endLocking(int rank, boolean granted) {
    locking.clear(rank);
    locked.set(rank, granted);
  }

  synchronized void unlock(int rank) {
    if (!locked.get(rank)) {
      throw new IllegalStateException("unlock(" + rank + ") without lock(" + rank + ")");
    }
    locked.clear(rank);
  }

  synchronized int[] lockedRanks() {
    return locked.stream().toArray();
  }
}
