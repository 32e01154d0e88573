package io.parley.samples.heat;

import io.parley.Buffer;
import io.parley.samples.heat.Tiling.Tile;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/** The temperatures of the whole plate. Rows and columns 0 and {@code points + 1} are its edges. */
final class Plate {
  private final int points;
  private final int width;
  private final double[] degrees;

  Plate(int points) {
    this.points = points;
    this.width = points + 2;
    this.degrees = new double[width * width];
    for (int at = 0; at < degrees.length; at++) {
      degrees[at] = ExactSolution.atStart(at / width, at % width, points);
    }
  }

  int points() {
    return points;
  }

  double at(int row, int column) {
    return degrees[row * width + column];
  }

  /** The temperature between grid points; x runs right and y down, each from 0 to 1. */
  double interpolate(double x, double y) {
    int row = Math.min((int) (y * (points + 1)), points);
    int column = Math.min((int) (x * (points + 1)), points);
    double down = y * (points + 1) - row;
    double right = x * (points + 1) - column;
    double above = (1 - right) * at(row, column) + right * at(row, column + 1);
    double below = (1 - right) * at(row + 1, column) + right * at(row + 1, column + 1);
    return (1 - down) * above + down * below;
  }

  Buffer view(Tile tile) {
    long first = (long) tile.firstRow() * width + tile.firstColumn();
    return Buffer.of(degrees).strided(first, tile.rows(), tile.columns(), width);
  }

  /** Covers every bit, so that runs with different rank counts can be compared at a glance. */
  long checksum() {
    var crc = new CRC32();
    var bytes = ByteBuffer.allocate(Double.BYTES);
    for (double value : degrees) {
      crc.update(bytes.putDouble(0, value).array());
    }
    return crc.getValue();
  }
}
