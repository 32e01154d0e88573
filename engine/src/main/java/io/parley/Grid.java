package io.parley;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ranks laid out in a Cartesian grid, in row-major order: the last coordinate varies fastest. It is
 * immutable, and only arithmetic, so it serves any communicator of its size. A rank, dimension or
 * coordinate that it does not have is an {@link IllegalArgumentException}.
 *
 * {@snippet :
 * Grid grid = Grid.balanced(world.size(), 2).periodic(1);
 * int above = grid.neighbor(world.rank(), 0, -1);
 * }
 */
public final class Grid {
  private final int[] extents;
  private final boolean[] wraps;
  private final int size;

  private Grid(int[] extents, boolean[] wraps, int size) {
    this.extents = extents;
    this.wraps = wraps;
    this.size = size;
  }

  /** With so many ranks along each dimension, and none periodic. */
  public static Grid of(int... extents) {
    int[] copy = extents.clone();
    if (copy.length == 0 || Arrays.stream(copy).anyMatch(extent -> extent < 1)) {
      throw new IllegalArgumentException(
          "a grid needs one or more extents, each at least 1, not " + Arrays.toString(copy));
    }
    try {
      int size = Arrays.stream(copy).reduce(1, Math::multiplyExact);
      return new Grid(copy, new boolean[copy.length], size);
    } catch (ArithmeticException _) {
      throw new IllegalArgumentException(
          "a grid of " + Arrays.toString(copy) + " has more ranks than an int can count");
    }
  }

  /**
   * As near to a cube as the rank count allows: the extents do not increase, and each in turn is as
   * small as it can be.
   */
  public static Grid balanced(int ranks, int dimensions) {
    if (ranks < 1 || dimensions < 1) {
      throw new IllegalArgumentException(
          "a grid needs at least 1 rank and 1 dimension, not " + ranks + " and " + dimensions);
    }
    int[] divisors =
        IntStream.rangeClosed(1, (int) Math.sqrt(ranks))
            .filter(divisor -> ranks % divisor == 0)
            .flatMap(divisor -> IntStream.of(divisor, ranks / divisor))
            .filter(divisor -> divisor > 1)
            .distinct()
            .sorted()
            .toArray();
    int[] extents = new int[dimensions];
    boolean _ = factor(ranks, divisors, extents, 0);
    return of(extents);
  }

  /** A grid in which these dimensions, too, wrap around. They are numbered from 0. */
  public Grid periodic(int... dimensions) {
    boolean[] changed = wraps.clone();
    for (int dimension : requireNonNull(dimensions, "dimensions")) {
      changed[checked("dimension", dimension, extents.length)] = true;
    }
    return new Grid(extents, changed, size);
  }

  /** The number of ranks. */
  public int size() {
    return size;
  }

  /** The number of ranks along a dimension. */
  public int extent(int dimension) {
    return extents[checked("dimension", dimension, extents.length)];
  }

  /** A new array, with a coordinate from 0 for each dimension. */
  public int[] coordinatesOf(int rank) {
    int rest = checked("rank", rank, size);
    int[] coordinates = new int[extents.length];
    for (int dimension = extents.length - 1; dimension >= 0; dimension--) {
      coordinates[dimension] = rest % extents[dimension];
      rest /= extents[dimension];
    }
    return coordinates;
  }

  /** Coordinates wrap around in periodic dimensions, and must lie on the grid in the others. */
  public int rankAt(int... coordinates) {
    if (coordinates.length != extents.length) {
      throw new IllegalArgumentException(
          this + " needs one coordinate for each dimension, not " + Arrays.toString(coordinates));
    }
    int rank = 0;
    for (int dimension = 0; dimension < extents.length; dimension++) {
      if (!reaches(dimension, coordinates[dimension])) {
        throw new IllegalArgumentException(Arrays.toString(coordinates) + " lies outside " + this);
      }
      rank = rank * extents[dimension] + Math.floorMod(coordinates[dimension], extents[dimension]);
    }
    return rank;
  }

  /**
   * The rank so many steps along a dimension, backwards if negative, or {@link
   * Communicator#NO_PEER} beyond an edge.
   */
  public int neighbor(int rank, int dimension, int steps) {
    int[] coordinates = coordinatesOf(rank);
    long moved = (long) coordinates[checked("dimension", dimension, extents.length)] + steps;
    if (!reaches(dimension, moved)) {
      return Communicator.NO_PEER;
    }
    coordinates[dimension] = Math.floorMod(moved, extents[dimension]);
    return rankAt(coordinates);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Grid grid
        && Arrays.equals(extents, grid.extents)
        && Arrays.equals(wraps, grid.wraps);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(extents) + Arrays.hashCode(wraps);
  }

  @Override
  public String toString() {
    return IntStream.range(0, extents.length)
        .mapToObj(dimension -> extents[dimension] + (wraps[dimension] ? " (periodic)" : ""))
        .collect(joining(" x ", "a grid of ", ""));
  }

  /** Fills the extents from {@code next} on with the least factors of {@code rest}, if it can. */
  private static boolean factor(int rest, int[] divisors, int[] extents, int next) {
    if (rest == 1 || next == extents.length) {
      Arrays.fill(extents, next, extents.length, 1);
      return rest == 1;
    }
    for (int divisor : divisors) {
      if (next > 0 && divisor > extents[next - 1]) {
        break;
      }
      extents[next] = divisor;
      if (rest % divisor == 0 && factor(rest / divisor, divisors, extents, next + 1)) {
        return true;
      }
    }
    return false;
  }

  private boolean reaches(int dimension, long coordinate) {
    return wraps[dimension] || (coordinate >= 0 && coordinate < extents[dimension]);
  }

  private int checked(String what, int value, int count) {
    if (value < 0 || value >= count) {
      throw new IllegalArgumentException(
          "the " + what + " is " + value + ", but " + this + " has 0 to " + (count - 1));
    }
    return value;
  }
}
