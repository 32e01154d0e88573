package io.parley.samples.heat;

import io.parley.Grid;

/** Cuts a square grid into one tile for each rank, as near to square as the rank count allows. */
record Tiling(int points, Grid tiles) {
  static final int DOWN = 0;
  static final int ACROSS = 1;

  /** A rectangle of the plate's inner points, which are numbered from 1; 0 is the edge. */
  record Tile(int firstRow, int rows, int firstColumn, int columns) {}

  static Tiling of(int points, int ranks) {
    return new Tiling(points, Grid.balanced(ranks, 2));
  }

  int tilesDown() {
    return tiles.extent(DOWN);
  }

  int tilesAcross() {
    return tiles.extent(ACROSS);
  }

  /** Whether every rank gets at least one point. */
  boolean fits() {
    return tilesDown() <= points;
  }

  Tile tileOf(int rank) {
    int[] place = tiles.coordinatesOf(rank);
    int firstRow = cut(place[DOWN], DOWN);
    int firstColumn = cut(place[ACROSS], ACROSS);
    return new Tile(
        firstRow,
        cut(place[DOWN] + 1, DOWN) - firstRow,
        firstColumn,
        cut(place[ACROSS] + 1, ACROSS) - firstColumn);
  }

  private int cut(int index, int dimension) {
    return 1 + index * points / tiles.extent(dimension);
  }
}
