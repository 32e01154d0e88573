package io.parley.internal.collective;

import io.parley.internal.layout.Layout;
import io.parley.internal.request.Tuning;
import io.parley.internal.schedule.Blocks;
import java.util.List;

/**
 * Whether a collective takes its long-message algorithm. It depends only on what all ranks know,
 * never on the link or the memory, so that results have the same bits everywhere.
 */
record AlgorithmTable(Tuning.Collectives tuning, int ranks, boolean crowded) {
  private static final long KIB = 1024;

  /** From so many ranks on, a tree's fewer steps outweigh its extra copies. */
  private static final int MANY = 8;

  long segmentBytes() {
    return tuning.segmentBytes();
  }

  /** {@code bytes} is each rank's block; for allGather and reduceScatter, all blocks together. */
  boolean isLong(Kind kind, long bytes) {
    return switch (tuning.algorithms()) {
      case SHORT -> false;
      case LONG -> true;
      case AUTO -> isLongBySize(kind, bytes);
    };
  }

  /**
   * Among long all-to-alls, whether all messages go at once. Each rank may answer for itself. On a
   * crowded host each round would cost a turn of the scheduler.
   */
  boolean exchangesAtOnce(List<Layout> data, List<Layout> into) {
    return tuning.algorithms() != Tuning.Algorithms.LONG
        && (crowded || Blocks.bytes(data) <= 32 * KIB * ranks)
        && Math.max(Blocks.longest(data), Blocks.longest(into)) <= segmentBytes();
  }

  private boolean isLongBySize(Kind kind, long bytes) {
    return switch (kind) {
      case BROADCAST, BROADCAST_BYTES, BROADCAST_OBJECT ->
          ranks >= MANY && bytes >= 16 * KIB * ranks;
      case REDUCE, ALL_REDUCE -> bytes > 32 * KIB;
      case SCAN, EXCLUSIVE_SCAN -> ranks > 2 && bytes > 1024 * KIB;
      case GATHER, SCATTER -> ranks < MANY || bytes * ranks > 64 * KIB;
      case ALL_GATHER, ALL_GATHER_LIST, ALL_GATHER_OBJECTS -> bytes >= 80 * KIB;
      case ALL_TO_ALL -> ranks < MANY || bytes > 256;
      case REDUCE_SCATTER, REDUCE_SCATTER_LIST -> bytes > 8 * KIB;
      case BARRIER,
          GATHER_LIST,
          SCATTER_LIST,
          ALL_TO_ALL_LIST,
          SPLIT,
          SPLIT_BY_HOST,
          DUPLICATE,
          EXPOSE,
          FENCE,
          CLOSE_WINDOW,
          GATHER_OBJECTS,
          SCATTER_OBJECTS,
          ALL_TO_ALL_OBJECTS ->
          false;
    };
  }
}
