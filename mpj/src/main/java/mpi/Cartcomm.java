package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Grid;
import io.parley.internal.runtime.Rank;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A communicator whose ranks lie on a grid, in row-major order. */
public class Cartcomm extends Intracomm {
  private final int[] dims;
  private final boolean[] periods;

  Cartcomm(int[] dims, boolean[] periods) {
    MPIException.checkLength("periods", periods.length, dims.length);
    this.dims = dims.clone();
    this.periods = Arrays.copyOf(periods, dims.length);
  }

  @Override
  public Object clone() {
    return duplicate(new Cartcomm(dims, periods));
  }

  @Override
  public int Topo_test() {
    return MPI.CART;
  }

  /** The grid, and the caller's place in it. */
  public CartParms Get() {
    return new CartParms(dims.clone(), periods.clone(), Coords(Rank()));
  }

  /** The rank at these coordinates, which wrap around where the grid does. */
  public int Rank(int[] coords) {
    MPIException.checkLength("coords", coords.length, dims.length);
    int rank = 0;
    for (int d = 0; d < dims.length; d++) {
      rank =
          rank * dims[d]
              + (periods[d]
                  ? Math.floorMod(coords[d], dims[d])
                  : MPIException.checkIndex("coordinate", coords[d], dims[d]));
    }
    return rank;
  }

  /** A rank's coordinates. */
  public int[] Coords(int rank) {
    int rest = MPIException.checkIndex("rank", rank, Size());
    var coords = new int[dims.length];
    for (int d = dims.length - 1; d >= 0; d--) {
      coords[d] = rest % dims[d];
      rest /= dims[d];
    }
    return coords;
  }

  /** The ranks that lie so many steps behind and ahead, along one dimension. */
  public ShiftParms Shift(int direction, int disp) {
    MPIException.checkIndex("direction", direction, dims.length);
    return new ShiftParms(neighbour(direction, -(long) disp), neighbour(direction, disp));
  }

  /** A collective that cuts the grid into those of the dimensions that remain. */
  public Cartcomm Sub(boolean[] remain_dims) {
    MPIException.checkLength("remain_dims", remain_dims.length, dims.length);
    int[] kept = IntStream.range(0, dims.length).filter(d -> remain_dims[d]).toArray();
    int[] corner = Coords(Rank());
    var keptPeriods = new boolean[kept.length];
    for (int i = 0; i < kept.length; i++) {
      corner[kept[i]] = 0;
      keptPeriods[i] = periods[kept[i]];
    }
    return requireNonNull(
        split(
            new Cartcomm(Arrays.stream(kept).map(d -> dims[d]).toArray(), keptPeriods),
            Rank(corner),
            Rank()));
  }

  /** The rank that the caller would have on such a grid, or {@link MPI#UNDEFINED}. */
  public int Map(int[] dims, boolean[] periods) {
    return first(sizeOf(dims)).Rank();
  }

  /**
   * Replaces the zeros in {@code dims}, as evenly as can be and largest first, to make a grid of so
   * many ranks.
   */
  public static void Dims_create(int nnodes, int[] dims) {
    int fixed = sizeOf(Arrays.stream(dims).filter(extent -> extent != 0).toArray());
    int[] free = IntStream.range(0, dims.length).filter(d -> dims[d] == 0).toArray();
    if (nnodes < 1 || nnodes % fixed != 0 || (free.length == 0 && nnodes != fixed)) {
      throw new MPIException(
          "no grid of " + nnodes + " ranks has the dimensions " + Arrays.toString(dims));
    }
    if (free.length > 0) {
      Grid grid = Grid.balanced(nnodes / fixed, free.length);
      for (int i = 0; i < free.length; i++) {
        dims[free[i]] = grid.extent(i);
      }
    }
  }

  static int sizeOf(int[] dims) {
    int size = 1;
    for (int extent : dims) {
      if (extent < 1) {
        throw new MPIException(
            "each dimension needs at least one rank, unlike " + Arrays.toString(dims));
      }
      size = MPIException.checkCount("size of the grid", (long) size * extent);
    }
    return size;
  }

  private int neighbour(int direction, long steps) {
    int[] coords = Coords(Rank());
    long place = coords[direction] + steps;
    coords[direction] = Math.floorMod(place, dims[direction]);
    return periods[direction] || coords[direction] == place ? Rank(coords) : MPI.PROC_NULL;
  }
}
