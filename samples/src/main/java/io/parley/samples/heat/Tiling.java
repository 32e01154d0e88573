package io.parley.samples.heat;

import io.parley.Communicator;

/** Cuts a square grid into one tile for each rank, as near to square as the rank count allows. */
record Tiling(int points, int tilesDown, int tilesAcross) {
  /** A rectangle of the plate's inner points, which are numbered from 1; 0 is the edge. */
  record Tile(int firstRow, int rows, int firstColumn, int columns) {}

  static Tiling of(int points, int ranks) {
    int across = (int) Math.sqrt(ranks);
    while (ranks % across != 0) {
      across--;
    }
    return new Tiling(points, ranks / across, across);
  }

  /** Whether every rank gets at least one point. */
  boolean fits() {
    return tilesDown <= points;
  }

  Tile tileOf(int rank) {
    int down = rank / tilesAcross;
    int across = rank % tilesAcross;
    int firstRow = cut(down, tilesDown);
    int firstColumn = cut(across, tilesAcross);
    return new Tile(
        firstRow,
        cut(down + 1, tilesDown) - firstRow,
        firstColumn,
        cut(across + 1, tilesAcross) - firstColumn);
  }

  /** The rank so many tiles away, or {@code NO_PEER} beyond the plate's edge. */
  int neighbour(int rank, int stepsDown, int stepsAcross) {
    int down = rank / tilesAcross + stepsDown;
    int across = rank % tilesAcross + stepsAcross;
    boolean onPlate = down >= 0 && down < tilesDown && across >= 0 && across < tilesAcross;
    return onPlate ? down * tilesAcross + across : Communicator.NO_PEER;
  }

  private int cut(int index, int parts) {
    return 1 + index * points / parts;
  }
}
