package io.parley.internal.reduce;

import io.parley.internal.layout.Copy;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.layout.Sink;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Combines bytes with this rank's own operands as they arrive, from frames or a peer's memory, and
 * writes the results. The message is never stored.
 */
public final class Combiner extends Sink {
  /** An operand that was cut between pieces. */
  private static final class Fragment {
    final Layout bytes;
    long missing;

    Fragment(int unitBytes) {
      bytes = Layout.of(new byte[unitBytes]);
      missing = unitBytes;
    }
  }

  private final Workbench workbench;
  private final Reduction reduction;
  private final Layout own;
  private final Layout results;
  private final boolean arrivalsFirst;
  private @Nullable Map<Long, Fragment> fragments;
  private @Nullable Throwable thrown;

  /**
   * {@code results} may be {@code own}.
   *
   * @param arrivalsFirst whether what arrives is the left operand
   */
  public Combiner(
      Workbench workbench, Reduction reduction, Layout own, Layout results, boolean arrivalsFirst) {
    super(results.bytes());
    this.workbench = workbench;
    this.reduction = reduction;
    this.own = own;
    this.results = results;
    this.arrivalsFirst = arrivalsFirst;
  }

  /** What a user's operator threw. Nothing is combined after that. */
  public @Nullable Throwable thrown() {
    return thrown;
  }

  @Override
  protected void take(long position, long length, MemorySegment from, long offset) {
    int unit = reduction.unitBytes();
    for (long end = position + length; position < end && thrown == null; ) {
      long piece = end - position;
      long within = remainder(position, unit);
      if (within == 0 && piece >= unit) {
        piece = combineSome(position, piece, from, offset);
      } else {
        piece = Math.min(piece, unit - within);
        collect(position - within, within, piece, from, offset);
      }
      position += piece;
      offset += piece;
    }
  }

  /** Combines at least one operand, and returns how many bytes. */
  private long combineSome(long position, long length, MemorySegment from, long offset) {
    long summed =
        DoubleSum.suits(reduction, length)
            ? DoubleSum.addSome(workbench, from.asSlice(offset, length), own, results, position)
            : 0;
    if (summed > 0) {
      return summed;
    }
    long strip = Math.min(length, Workbench.STRIP_BYTES);
    strip -= remainder(strip, reduction.unitBytes());
    combineStrip(position, strip, from, offset);
    return strip;
  }

  private void combineStrip(long position, long length, MemorySegment from, long offset) {
    ElementType type = reduction.workingType();
    Strip left = workbench.left(type);
    Strip right = workbench.right(type);
    Copy.bytes(from, offset, (arrivalsFirst ? left : right).memory(), 0, length);
    own.pack(position, length, (arrivalsFirst ? right : left).memory(), 0);
    try {
      reduction.apply(left, right, (int) type.count(length));
      NaNs.unify(right, (int) type.count(length));
    } catch (Throwable failure) {
      thrown = failure;
      return;
    }
    results.unpack(position, length, right.memory(), 0);
  }

  private void collect(long operandAt, long within, long length, MemorySegment from, long offset) {
    fragments = fragments == null ? new HashMap<>() : fragments;
    Fragment fragment =
        fragments.computeIfAbsent(operandAt, _ -> new Fragment(reduction.unitBytes()));
    fragment.bytes.unpack(within, length, from, offset);
    fragment.missing -= length;
    if (fragment.missing == 0) {
      fragments.remove(operandAt);
      combineStrip(
          operandAt, reduction.unitBytes(), MemorySegment.ofArray(fragment.bytes.toArray()), 0);
    }
  }

  private static long remainder(long bytes, int unit) {
    return Integer.bitCount(unit) == 1 ? bytes & (unit - 1) : bytes % unit;
  }
}
