package io.parley.internal.collective;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The collective calls that ranks must agree on. */
public enum Kind {
  BARRIER(1, "barrier", Size.NONE),
  BROADCAST(2, "broadcast", Size.SAME),
  BROADCAST_BYTES(3, "broadcastBytes", Size.NONE),
  REDUCE(4, "reduce", Size.SAME),
  ALL_REDUCE(5, "allReduce", Size.SAME),
  SCAN(6, "scan", Size.SAME),
  EXCLUSIVE_SCAN(7, "exclusiveScan", Size.SAME),
  GATHER(8, "gather", Size.SAME),
  GATHER_LIST(9, "gather", Size.BY_PAIR),
  SCATTER(10, "scatter", Size.SAME),
  SCATTER_LIST(11, "scatter", Size.BY_PAIR),
  ALL_GATHER(12, "allGather", Size.SAME),
  ALL_GATHER_LIST(13, "allGather", Size.DIGEST),
  ALL_TO_ALL(14, "allToAll", Size.SAME),
  ALL_TO_ALL_LIST(15, "allToAll", Size.BY_PAIR),
  REDUCE_SCATTER(16, "reduceScatter", Size.SAME),
  REDUCE_SCATTER_LIST(17, "reduceScatter", Size.DIGEST),
  SPLIT(18, "split", Size.NONE),
  SPLIT_BY_HOST(19, "splitByHost", Size.NONE),
  DUPLICATE(20, "duplicate", Size.NONE),
  EXPOSE(21, "expose", Size.NONE),
  FENCE(22, "fence", Size.NONE),
  CLOSE_WINDOW(23, "close of a window", Size.NONE),
  BROADCAST_OBJECT(24, "broadcastObject", Size.NONE),
  GATHER_OBJECTS(25, "gatherObjects", Size.NONE),
  SCATTER_OBJECTS(26, "scatterObjects", Size.NONE),
  ALL_GATHER_OBJECTS(27, "allGatherObjects", Size.NONE),
  ALL_TO_ALL_OBJECTS(28, "allToAllObjects", Size.NONE);

  /** What a signature's size stands for. */
  enum Size {
    NONE,
    /** The bytes of each rank's block. */
    SAME,
    /** The bytes between two ranks, which only those two can compare. */
    BY_PAIR,
    /** A hash of the list of sizes that every rank passes. */
    DIGEST
  }

  final int code;
  final String label;
  final Size size;

  Kind(int code, String label, Size size) {
    this.code = code;
    this.label = label;
    this.size = size;
  }

  static @Nullable Kind ofCode(int code) {
    return Arrays.stream(values()).filter(kind -> kind.code == code).findFirst().orElse(null);
  }

  boolean hasRoot() {
    return switch (this) {
      case BROADCAST,
          BROADCAST_BYTES,
          REDUCE,
          GATHER,
          GATHER_LIST,
          SCATTER,
          SCATTER_LIST,
          BROADCAST_OBJECT,
          GATHER_OBJECTS,
          SCATTER_OBJECTS ->
          true;
      default -> false;
    };
  }
}
