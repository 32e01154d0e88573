package io.parley.collectives;

/** Every collective that moves data. */
enum Call {
  BROADCAST,
  BROADCAST_BYTES,
  REDUCE,
  ALL_REDUCE,
  SCAN,
  EXCLUSIVE_SCAN,
  REDUCE_SCATTER,
  REDUCE_SCATTER_LIST,
  GATHER,
  GATHER_LIST,
  SCATTER,
  SCATTER_LIST,
  ALL_GATHER,
  ALL_GATHER_LIST,
  ALL_TO_ALL,
  ALL_TO_ALL_LIST;

  boolean byList() {
    return name().endsWith("_LIST");
  }

  boolean reduces() {
    return name().contains("REDUCE") || name().contains("SCAN");
  }

  boolean hasRoot() {
    return switch (this) {
      case BROADCAST, BROADCAST_BYTES, REDUCE, GATHER, GATHER_LIST, SCATTER, SCATTER_LIST -> true;
      default -> false;
    };
  }
}
