package io.parley.samples.sparse;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's rows of a square matrix that is dealt out by its non-zeros. Vectors are dealt as the
 * rows are. Every method that communicates is a collective, and rank 0 holds what is whole.
 */
public final class SpreadMatrix {
  private final Communicator world;
  private final Partition partition;

  /** The entries in this rank's own columns, numbered from its first. */
  private final Rows inner;

  /** The other entries, numbered by their place in the halo. */
  private final Rows outer;

  private final Halo halo;

  private SpreadMatrix(Communicator world, Partition partition, Rows rows) {
    this.world = world;
    this.partition = partition;
    int rank = world.rank();
    int[] foreign =
        Arrays.stream(rows.columns).filter(column -> !partition.owns(rank, column)).toArray();
    var distinct = new BitSet();
    Arrays.stream(foreign).forEach(distinct::set);
    int[] needed = distinct.stream().toArray();

    var own = new Rows.Builder(rows.count(), rows.entries() - foreign.length);
    var others = new Rows.Builder(rows.count(), foreign.length);
    for (int row = 0; row < rows.count(); row++) {
      for (int at = rows.starts[row]; at < rows.starts[row + 1]; at++) {
        int column = rows.columns[at];
        if (partition.owns(rank, column)) {
          own.add(column - partition.first(rank), rows.values[at]);
        } else {
          others.add(Arrays.binarySearch(needed, column), rows.values[at]);
        }
      }
      own.endRow();
      others.endRow();
    }
    this.inner = own.build();
    this.outer = others.build();
    this.halo = new Halo(world, partition, needed);
  }

  /** Rank 0 passes the matrix, and the others null. */
  public static SpreadMatrix scatter(Communicator world, @Nullable Rows whole) {
    var partition =
        whole == null
            ? new Partition(new int[world.size() + 1])
            : Partition.byWeight(whole.starts, world.size());
    world.broadcast(Buffer.of(partition.bounds), 0);
    Partition entries =
        whole == null ? new Partition(new int[world.size() + 1]) : partition.through(whole.starts);
    world.broadcast(Buffer.of(entries.bounds), 0);

    int rowCount = partition.count(world.rank());
    int entryCount = entries.count(world.rank());
    var own = new Rows(new int[rowCount + 1], new int[entryCount], new double[entryCount]);
    world.scatter(
        whole == null ? List.of() : partition.cut(Buffer.of(whole.starts)),
        Buffer.of(own.starts).slice(0, rowCount),
        0);
    world.scatter(
        whole == null ? List.of() : entries.cut(Buffer.of(whole.columns)),
        Buffer.of(own.columns),
        0);
    world.scatter(
        whole == null ? List.of() : entries.cut(Buffer.of(whole.values)), Buffer.of(own.values), 0);
    Arrays.setAll(
        own.starts,
        row -> row < rowCount ? own.starts[row] - entries.first(world.rank()) : entryCount);
    return new SpreadMatrix(world, partition, own);
  }

  public double[] newVector() {
    return new double[inner.count()];
  }

  public double[] diagonal() {
    return IntStream.range(0, inner.count()).mapToDouble(row -> inner.get(row, row)).toArray();
  }

  /** How many of other ranks' entries this rank receives for each product. */
  public int haloSize() {
    return halo.arrived.length;
  }

  /** Sets y to A·x. The halo travels while the rest is multiplied. */
  public void multiply(double[] x, double[] y) {
    List<Request> exchange = halo.startExchange(x);
    inner.multiply(x, y);
    Request.awaitAll(exchange);
    for (int row = 0; row < y.length; row++) {
      y[row] += outer.times(row, halo.arrived);
    }
  }

  /** Rank 0 passes the vector, and the others null. */
  public double[] scatterVector(double @Nullable [] whole) {
    double[] own = newVector();
    world.scatter(whole == null ? List.of() : partition.cut(Buffer.of(whole)), Buffer.of(own), 0);
    return own;
  }

  /** The whole vector at rank 0, and an empty one elsewhere. */
  public double[] gatherVector(double[] own) {
    var whole = new double[world.rank() == 0 ? partition.total() : 0];
    world.gather(
        Buffer.of(own), world.rank() == 0 ? partition.cut(Buffer.of(whole)) : List.of(), 0);
    return whole;
  }
}
