package mpi;

import io.parley.Buffer;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The elements that a datatype selects, in order, as runs of neighbours. Fixed once it is built.
 */
final class Runs {
  private int[] starts = new int[1];
  private int[] lengths = new int[1];
  private int count;
  private int elements;
  private int low;
  private int high;
  private boolean ascending = true;

  /** Whether the runs have one length and one distance. */
  private boolean regular = true;

  static Runs of(int length) {
    var runs = new Runs();
    runs.add(0, length);
    return runs;
  }

  /** Appends so many copies of other runs, the first at {@code start}, and {@code step} apart. */
  void add(Runs other, long start, int copies, int step) {
    if (other.fills(step)) {
      add(start + other.low, (long) copies * step);
      return;
    }
    MPIException.checkCount("number of elements", elements + (long) copies * other.elements);
    for (int copy = 0; copy < copies && other.count > 0; copy++) {
      for (int run = 0; run < other.count; run++) {
        add(start + (long) copy * step + other.starts[run], other.lengths[run]);
      }
    }
  }

  /** Whether copies that are {@code step} apart make one run. */
  boolean fills(int step) {
    return count == 1 && elements == step;
  }

  int count() {
    return count;
  }

  int start(int run) {
    return starts[run];
  }

  int length(int run) {
    return lengths[run];
  }

  int elements() {
    return elements;
  }

  /** The least index. */
  int low() {
    return low;
  }

  /** One more than the greatest index. */
  int high() {
    return high;
  }

  boolean hasAnElementTwice() {
    if (ascending) {
      return false;
    }
    long[] sorted =
        IntStream.range(0, count)
            .mapToLong(run -> (long) starts[run] << 32 | lengths[run])
            .sorted()
            .toArray();
    return IntStream.range(1, count)
        .anyMatch(i -> (sorted[i - 1] >> 32) + (int) sorted[i - 1] > (sorted[i] >> 32));
  }

  Buffer viewIn(Buffer array, int offset) {
    if (ascending && regular && count > 1) {
      return array.strided((long) offset + low, count, lengths[0], (long) starts[1] - starts[0]);
    }
    return array.indexed(
        Arrays.stream(starts, 0, count).mapToLong(start -> (long) offset + start).toArray(),
        Arrays.stream(lengths, 0, count).asLongStream().toArray());
  }

  static int index(long value) {
    if (value != (int) value) {
      throw new MPIException("the datatype reaches element " + value + ", which no array has");
    }
    return (int) value;
  }

  private void add(long start, long length) {
    if (length == 0) {
      return;
    }
    elements = MPIException.checkCount("number of elements", elements + length);
    int first = index(start);
    int end = index(start + length);
    ascending &= count == 0 || first >= high;
    low = count == 0 ? first : Math.min(low, first);
    high = count == 0 ? end : Math.max(high, end);
    if (count > 0 && starts[count - 1] + lengths[count - 1] == first) {
      lengths[count - 1] += end - first;
      regular = count == 1;
      return;
    }
    if (count == starts.length) {
      starts = Arrays.copyOf(starts, 2 * count);
      lengths = Arrays.copyOf(lengths, 2 * count);
    }
    starts[count] = first;
    lengths[count] = end - first;
    regular &=
        lengths[count] == lengths[0]
            && (count < 2 || first - starts[count - 1] == starts[1] - starts[0]);
    count++;
  }
}
