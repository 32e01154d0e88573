package io.parley.samples.sparse;

import io.parley.Buffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Deals the indices from 0 to the ranks, in consecutive runs. A run may be empty. */
public final class Partition {
  /** Where each rank's run starts, and then the total. */
  final int[] bounds;

  Partition(int[] bounds) {
    this.bounds = bounds;
  }

  public static Partition evenly(int count, int ranks) {
    return new Partition(
        IntStream.rangeClosed(0, ranks).map(rank -> (int) ((long) count * rank / ranks)).toArray());
  }

  /** Into runs of about equal weight. {@code before[i]} is the weight of the indices below i. */
  public static Partition byWeight(int[] before, int ranks) {
    int count = before.length - 1;
    var bounds = new int[ranks + 1];
    for (int rank = 1, index = 0; rank < ranks; rank++) {
      while (before[index] < (long) before[count] * rank / ranks) {
        index++;
      }
      bounds[rank] = index;
    }
    bounds[ranks] = count;
    return new Partition(bounds);
  }

  /** Into runs of these lengths. */
  public static Partition ofCounts(int[] counts) {
    var bounds = new int[counts.length + 1];
    for (int rank = 0; rank < counts.length; rank++) {
      bounds[rank + 1] = bounds[rank] + counts[rank];
    }
    return new Partition(bounds);
  }

  /**
   * The partition of what these indices lead to, where index i's items start at {@code starts[i]}.
   */
  public Partition through(int[] starts) {
    return new Partition(Arrays.stream(bounds).map(bound -> starts[bound]).toArray());
  }

  public int first(int rank) {
    return bounds[rank];
  }

  public int count(int rank) {
    return bounds[rank + 1] - bounds[rank];
  }

  public int[] counts() {
    return IntStream.range(0, bounds.length - 1).map(this::count).toArray();
  }

  public int total() {
    return bounds[bounds.length - 1];
  }

  public boolean owns(int rank, int index) {
    return index >= bounds[rank] && index < bounds[rank + 1];
  }

  /** Each rank's part of a buffer, as the collectives with a count per rank take them. */
  public List<Buffer> cut(Buffer whole) {
    return IntStream.range(0, bounds.length - 1)
        .mapToObj(rank -> whole.slice(first(rank), count(rank)))
        .toList();
  }
}
