package io.parley;

import java.util.BitSet;
import java.util.List;

/** When a rank may access a window: between fences, or while it holds the target's lock. */
final class Epochs {
  private final BitSet locked = new BitSet();

  /** Being locked or unlocked, so that one thread's claim cannot pass another's release. */
  private final BitSet changing = new BitSet();

  private boolean fenced;
  private boolean accessedSinceFence;

  synchronized void access(int rank) {
    if (!fenced && !locked.get(rank)) {
      throw new IllegalStateException(
          "the window of rank %s is not open for access; call fence() first, or lock(%s)"
              .formatted(rank, rank));
    }
    accessedSinceFence = fenced;
  }

  synchronized void fence() {
    int held = locked.isEmpty() ? changing.nextSetBit(0) : locked.nextSetBit(0);
    if (held >= 0) {
      throw new IllegalStateException("fence() while rank " + held + " is locked; unlock it first");
    }
    fenced = true;
    accessedSinceFence = false;
  }

  synchronized void startLocking(int rank) {
    if (locked.get(rank) || changing.get(rank)) {
      throw new IllegalStateException(
          "rank " + rank + " is locked already; a rank holds each lock once");
    } else if (accessedSinceFence) {
      throw new IllegalStateException("lock() after an access between fences; call fence() first");
    }
    fenced = false;
    changing.set(rank);
  }

  synchronized void settle(int rank, boolean held) {
    changing.clear(rank);
    locked.set(rank, held);
  }

  synchronized void startUnlocking(int rank) {
    if (!locked.get(rank)) {
      throw new IllegalStateException("unlock(" + rank + ") without lock(" + rank + ")");
    }
    locked.clear(rank);
    changing.set(rank);
  }

  synchronized List<Integer> lockedRanks() {
    return locked.stream().boxed().toList();
  }
}
