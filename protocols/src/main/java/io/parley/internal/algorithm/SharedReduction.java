package io.parley.internal.algorithm;

import io.parley.internal.layout.Copy;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.NaNs;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.reduce.Workbench;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Reduces operands that all lie in memory which this rank can read. It combines along the tree of
 * {@link Fold}, so the result has the bits that messages would give.
 */
public final class SharedReduction {
  private SharedReduction() {}

  /**
   * Each rank's operands are as long as {@code into}, at most a strip, and lie at the same offset.
   *
   * @return what a user's operator threw, or null
   */
  public static @Nullable Throwable run(
      Reduction reduction, Workbench workbench, MemorySegment[] operands, long at, Layout into) {
    int places = Integer.highestOneBit(operands.length);
    int pairs = operands.length - places;
    ElementType type = reduction.workingType();
    long bytes = into.bytes();
    // Strips hold the subtrees that wait for a left neighbour, the smallest last.
    int held = 0;
    for (int place = places - 1; place >= 0; place--) {
      int last = place < pairs ? 2 * place + 1 : place + pairs;
      int merges = Integer.numberOfTrailingZeros(place | places);
      Copy.bytes(operands[last], at, workbench.strip(type, held++).memory(), 0, bytes);
      if (place < pairs) {
        Copy.bytes(operands[last - 1], at, workbench.strip(type, held++).memory(), 0, bytes);
        merges++;
      }
      try {
        for (; merges > 0; merges--, held--) {
          reduction.apply(
              workbench.strip(type, held - 1),
              workbench.strip(type, held - 2),
              (int) type.count(bytes));
        }
      } catch (Throwable thrown) {
        return thrown;
      }
    }
    NaNs.unify(workbench.strip(type, 0), (int) type.count(bytes));
    into.unpack(0, bytes, workbench.strip(type, 0).memory(), 0);
    return null;
  }
}
