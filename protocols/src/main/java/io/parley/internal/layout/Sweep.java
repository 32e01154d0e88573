package io.parley.internal.layout;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Looks for blocks that share addresses. For n blocks in r runs it takes O(r) memory and at worst
 * O(n log r) time. Columns of one matrix take O(r log r), however long they are.
 */
final class Sweep {
  /**
   * So many blocks of so many bytes, a stride apart.
   *
   * @param side 0 or 1: which of two layouts it belongs to
   */
  record Run(long start, long bytes, long stride, long count, int side) {
    long end() {
      return start + (count - 1) * stride + bytes;
    }

    Run rest() {
      return new Run(start + stride, bytes, stride, count - 1, side);
    }
  }

  private static final Comparator<Run> BY_START = Comparator.comparingLong(Run::start);

  private Sweep() {}

  /**
   * Sorts the runs.
   *
   * @param acrossSides whether only blocks of different sides count
   */
  static boolean findsOverlap(List<Run> runs, boolean acrossSides) {
    runs.sort(BY_START);
    for (int from = 0, to; from < runs.size(); from = to) {
      long end = runs.get(from).end();
      for (to = from + 1; to < runs.size() && runs.get(to).start < end; to++) {
        end = Math.max(end, runs.get(to).end());
      }
      List<Run> interleaved = runs.subList(from, to);
      if (!areDifferentColumns(interleaved, acrossSides) && merge(interleaved, acrossSides)) {
        return true;
      }
    }
    return false;
  }

  /** Whether all have one stride, and are apart even when folded into a single row of that size. */
  private static boolean areDifferentColumns(List<Run> runs, boolean acrossSides) {
    Run first = runs.getFirst();
    if (runs.size() == 1) {
      return acrossSides || first.bytes <= first.stride;
    }
    var row = new ArrayList<Run>();
    for (Run run : runs) {
      if (run.stride != first.stride || run.stride == 0) {
        return false;
      }
      long column = (run.start - first.start) % run.stride;
      if (column + run.bytes > run.stride) {
        return false;
      }
      row.add(new Run(column, run.bytes, run.bytes, 1, run.side));
    }
    return !merge(row, acrossSides);
  }

  /**
   * Visits the blocks in order of address, and returns whether one starts inside an earlier one.
   */
  private static boolean merge(List<Run> runs, boolean acrossSides) {
    var queue = new PriorityQueue<>(runs.size(), BY_START);
    queue.addAll(runs);
    long[] reached = {Long.MIN_VALUE, Long.MIN_VALUE};
    for (Run run = queue.poll(); run != null; run = queue.poll()) {
      if (run.start < reached[acrossSides ? 1 - run.side : run.side]) {
        return true;
      }
      reached[run.side] = Math.max(reached[run.side], run.start + run.bytes);
      if (run.count > 1) {
        queue.add(run.rest());
      }
    }
    return false;
  }
}
