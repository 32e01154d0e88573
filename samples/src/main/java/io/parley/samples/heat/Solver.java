package io.parley.samples.heat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Grid;
import io.parley.Op;
import io.parley.Request;
import io.parley.samples.heat.Tiling.Tile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One rank's share of solving Laplace's equation by red-black successive over-relaxation.
 *
 * <p>Points are coloured like a chessboard, and each is updated from its four neighbours, which
 * have the other colour. The order of updates within a colour therefore cannot matter, and neither
 * can the order of a maximum: the result is the same to the last bit for any number of ranks.
 */
final class Solver {
  /** The solve ends when a sweep changes no point by more than this many degrees. */
  static final double TOLERANCE = 1e-9;

  private static final int SWEEPS_PER_TEST = 10;
  private static final int HALO_TAG = 0;
  private static final int RESULT_TAG = 1;

  interface Progress {
    void tested(int sweeps, double largestChange);
  }

  /** What is traded with one neighbor: our outermost points for a copy of theirs. */
  private record Border(int neighbor, Buffer ours, Buffer halo) {}

  private final Communicator world;
  private final Tiling tiling;
  private final Tile tile;
  private final double relaxation;

  /** The tile row by row, inside a frame one point wide: the halo, or the plate's edge. */
  private final double[] cells;

  private final int width;
  private final List<Border> borders;

  Solver(Communicator world, Tiling tiling) {
    this.world = world;
    this.tiling = tiling;
    this.tile = tiling.tileOf(world.rank());
    // The best factor for this problem. It takes O(points) sweeps, where Jacobi takes O(points^2).
    this.relaxation = 2 / (1 + StrictMath.sin(Math.PI / (tiling.points() + 1)));
    this.width = tile.columns() + 2;
    this.cells = new double[(tile.rows() + 2) * width];
    for (int row = 0; row < tile.rows() + 2; row++) {
      for (int column = 0; column < width; column++) {
        cells[row * width + column] =
            ExactSolution.atStart(
                tile.firstRow() - 1 + row, tile.firstColumn() - 1 + column, tiling.points());
      }
    }
    int rank = world.rank();
    Grid tiles = tiling.tiles();
    this.borders =
        List.of(
            new Border(tiles.neighbor(rank, Tiling.DOWN, -1), row(1), row(0)),
            new Border(
                tiles.neighbor(rank, Tiling.DOWN, 1), row(tile.rows()), row(tile.rows() + 1)),
            new Border(tiles.neighbor(rank, Tiling.ACROSS, -1), column(1), column(0)),
            new Border(
                tiles.neighbor(rank, Tiling.ACROSS, 1), column(width - 2), column(width - 1)));
  }

  /** Every rank calls this. Rank 0 gets the whole plate. */
  Optional<Plate> solve(Progress progress) {
    for (int sweeps = 1; ; sweeps++) {
      double change = 0;
      for (int colour = 0; colour < 2; colour++) {
        change = Math.max(change, relax(colour));
        exchangeHalos();
      }
      if (sweeps % SWEEPS_PER_TEST == 0) {
        double largestChange = world.allReduce(change, Op.MAX);
        progress.tested(sweeps, largestChange);
        if (largestChange <= TOLERANCE) {
          return collect();
        }
      }
    }
  }

  /** Updates the points of one colour, and returns the largest change. */
  private double relax(int colour) {
    double largestChange = 0;
    for (int row = 1; row <= tile.rows(); row++) {
      // A point's colour follows from its place on the plate, not in the tile.
      int first = 1 + (tile.firstRow() + row + tile.firstColumn() + colour) % 2;
      for (int at = row * width + first; at <= row * width + tile.columns(); at += 2) {
        double mean = (cells[at - width] + cells[at + width] + cells[at - 1] + cells[at + 1]) / 4;
        double change = relaxation * (mean - cells[at]);
        cells[at] += change;
        largestChange = Math.max(largestChange, Math.abs(change));
      }
    }
    return largestChange;
  }

  private void exchangeHalos() {
    var requests = new ArrayList<Request>();
    for (Border border : borders) {
      requests.add(world.ireceive(border.halo(), border.neighbor(), HALO_TAG));
      requests.add(world.isend(border.ours(), border.neighbor(), HALO_TAG));
    }
    Request.awaitAll(requests);
  }

  /** Each tile goes straight from inside its frame to its place in the plate, with no packing. */
  private Optional<Plate> collect() {
    Buffer ours = Buffer.of(cells).strided(width + 1, tile.rows(), tile.columns(), width);
    Request sent = world.isend(ours, 0, RESULT_TAG);
    Optional<Plate> plate = world.rank() == 0 ? Optional.of(receiveTiles()) : Optional.empty();
    sent.await();
    return plate;
  }

  private Plate receiveTiles() {
    var plate = new Plate(tiling.points());
    for (int rank = 0; rank < world.size(); rank++) {
      world.receive(plate.view(tiling.tileOf(rank)), rank, RESULT_TAG);
    }
    return plate;
  }

  private Buffer row(int row) {
    return Buffer.of(cells).slice((long) row * width + 1, tile.columns());
  }

  private Buffer column(int column) {
    return Buffer.of(cells).strided((long) width + column, tile.rows(), 1, width);
  }
}
