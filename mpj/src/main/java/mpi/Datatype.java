package mpi;

import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Which elements of an array make one item of a message. Immutable. */
public class Datatype {
  final Element element;
  final Runs runs;

  /** Whether consecutive items make one run. */
  final boolean dense;

  private final Bound lower;
  private final Bound upper;

  /** A bound that {@link MPI#LB} or {@link MPI#UB} has marked prevails over any that data gives. */
  private record Bound(int index, boolean marked) {
    Bound or(@Nullable Bound other, IntBinaryOperator outermost) {
      if (other == null || marked != other.marked) {
        return other == null || marked ? this : other;
      }
      return new Bound(outermost.applyAsInt(index, other.index), marked);
    }

    Bound plus(long distance) {
      return new Bound(Runs.index(index + distance), marked);
    }
  }

  private record Block(int length, long start, Datatype type) {}

  private Datatype(Element element, Runs runs, Bound lower, Bound upper) {
    this.element = element;
    this.runs = runs;
    this.lower = lower;
    this.upper = upper;
    this.dense = runs.fills(Runs.index((long) upper.index - lower.index));
  }

  static Datatype basic(Element element, int size) {
    return new Datatype(element, Runs.of(size), new Bound(0, false), new Bound(size, false));
  }

  static Datatype marker(boolean lower, boolean upper) {
    return new Datatype(Element.NONE, Runs.of(0), new Bound(0, lower), new Bound(0, upper));
  }

  /** So many items, one after the other. */
  public static Datatype Contiguous(int count, Datatype oldtype) {
    return of(1, _ -> new Block(count, 0, oldtype));
  }

  /** Equal blocks, whose stride counts extents of the old type. */
  public static Datatype Vector(int count, int blocklength, int stride, Datatype oldtype) {
    return Hvector(count, blocklength, Runs.index((long) stride * oldtype.Extent()), oldtype);
  }

  /** Equal blocks, whose stride counts array elements. */
  public static Datatype Hvector(int count, int blocklength, int stride, Datatype oldtype) {
    return of(count, i -> new Block(blocklength, (long) i * stride, oldtype));
  }

  /** Blocks whose displacements count extents of the old type. */
  public static Datatype Indexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
    MPIException.checkLength("displacements", displacements.length, blocklengths.length);
    return of(
        blocklengths.length,
        i -> new Block(blocklengths[i], (long) displacements[i] * oldtype.Extent(), oldtype));
  }

  /** Blocks whose displacements count array elements. */
  public static Datatype Hindexed(int[] blocklengths, int[] displacements, Datatype oldtype) {
    MPIException.checkLength("displacements", displacements.length, blocklengths.length);
    return of(blocklengths.length, i -> new Block(blocklengths[i], displacements[i], oldtype));
  }

  /**
   * As {@link #Hindexed}, with a type for each block. All lie in one array, so have one base type.
   */
  public static Datatype Struct(int[] blocklengths, int[] displacements, Datatype[] types) {
    MPIException.checkLength("displacements", displacements.length, blocklengths.length);
    MPIException.checkLength("types", types.length, blocklengths.length);
    return of(blocklengths.length, i -> new Block(blocklengths[i], displacements[i], types[i]));
  }

  /** The distance from one item to the next. */
  public int Extent() {
    return upper.index - lower.index;
  }

  /** How many array elements an item has. */
  public int Size() {
    return runs.elements();
  }

  /** The lower bound. */
  public int Lb() {
    return lower.index;
  }

  /** The upper bound. */
  public int Ub() {
    return upper.index;
  }

  /** Has no work to do: a datatype is ready once it is made. */
  public void Commit() {}

  /** Has no work to do: a datatype is only Java objects. */
  public void Free() {}

  Runs runsOf(int count) {
    if (count == 1) {
      return runs;
    }
    var all = new Runs();
    all.add(runs, 0, count, Extent());
    return all;
  }

  private static Datatype of(int count, IntFunction<Block> blocks) {
    MPIException.checkCount("number of blocks", count);
    Element element = Element.NONE;
    var runs = new Runs();
    Bound lower = null;
    Bound upper = null;
    for (int i = 0; i < count; i++) {
      Block block = blocks.apply(i);
      Datatype type = block.type;
      MPIException.checkCount("length of a block", block.length);
      if (element == Element.NONE) {
        element = type.element;
      } else if (type.element != Element.NONE && type.element != element) {
        throw new MPIException(
            "a struct describes one array, so cannot mix %s and %s; use Pack or MPI.OBJECT"
                .formatted(element, type.element));
      }
      if (block.length > 0 && (type.Size() > 0 || type.lower.marked || type.upper.marked)) {
        runs.add(type.runs, block.start, block.length, type.Extent());
        long last = (block.length - 1L) * type.Extent();
        lower = type.lower.plus(block.start + Math.min(0, last)).or(lower, Math::min);
        upper = type.upper.plus(block.start + Math.max(0, last)).or(upper, Math::max);
      }
    }
    return lower == null || upper == null
        ? basic(element, 0)
        : new Datatype(element, runs, lower, upper);
  }
}
