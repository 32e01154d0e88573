package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * A rank's place in a binomial tree. Places count from the root, and the subtree of each is the run
 * of places that starts with it.
 */
record BinomialTree(int place, int size, int root) {
  static BinomialTree of(Schedule schedule, int root) {
    return new BinomialTree(schedule.ahead(-root), schedule.size, root);
  }

  boolean isRoot() {
    return place == 0;
  }

  int parent() {
    return rankAt(-Integer.lowestOneBit(place));
  }

  /** How many places the subtree has. */
  int span() {
    return isRoot() ? size : Math.min(Integer.lowestOneBit(place), size - place);
  }

  /** How far away the last child is; 0 for a leaf. The others are at each half of that. */
  int farthestChild() {
    return Integer.highestOneBit(span() - 1);
  }

  int spanOfChild(int distance) {
    return Math.min(distance, span() - distance);
  }

  int rankAt(int distance) {
    return (place + distance + root) % size;
  }

  /** Holds the blocks of the subtree's other ranks, each of so many bytes. */
  Layout below(Schedule schedule, List<Layout> blocks, long bytes) {
    return isRoot()
        ? Blocks.run(blocks, root + 1, size - 1)
        : schedule.scratch((span() - 1) * bytes);
  }
}
