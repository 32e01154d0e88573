package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two layouts, neither empty, one after the other. More parts form a rope, which is balanced as an
 * AVL tree is. Joining and slicing therefore take logarithmic time and stack, however a program
 * builds its layout.
 */
final class Concatenated extends Layout {
  private final Layout left;
  private final Layout right;
  private final int height;
  private final int nesting;
  private final long segments;
  private final boolean readOnly;

  /** Null until it is known. Threads that race here find the same answer. */
  private @Nullable Boolean overlapping;

  @SuppressWarnings("ReferenceEquality") // An owner is one particular array.
  private Concatenated(Layout left, Layout right) {
    super(
        left.bytes() + right.bytes(),
        left.owner == right.owner ? left.owner : null,
        Math.min(left.low, right.low),
        Math.max(left.high, right.high));
    if (bytes() < 0) {
      throw new IllegalArgumentException(
          "a buffer cannot have more than " + Long.MAX_VALUE + " bytes");
    }
    this.left = left;
    this.right = right;
    this.height = 1 + Math.max(heightOf(left), heightOf(right));
    this.nesting = Math.max(left.nesting(), right.nesting());
    this.segments = left.segments() + right.segments();
    this.readOnly = left.isReadOnly() || right.isReadOnly();
    if (left.isPlainlyApartFrom(right) && isKnownDisjoint(left) && isKnownDisjoint(right)) {
      overlapping = false;
    }
  }

  static Layout of(List<Layout> parts) {
    int half = parts.size() / 2;
    return switch (parts.size()) {
      case 0 -> EMPTY;
      case 1 -> parts.getFirst().bytes() == 0 ? EMPTY : parts.getFirst();
      default -> join(of(parts.subList(0, half)), of(parts.subList(half, parts.size())));
    };
  }

  @Override
  public long segments() {
    return segments;
  }

  @Override
  public boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public boolean overlapsItself() {
    Boolean known = overlapping;
    if (known == null) {
      known = Footprint.overlapsItself(this);
      overlapping = known;
    }
    return known;
  }

  @Override
  int nesting() {
    return nesting;
  }

  @Override
  Layout properSlice(long position, long length) {
    long first = inLeft(position, length);
    return join(
        left.slice(position, first), right.slice(position + first - left.bytes(), length - first));
  }

  @Override
  void copy(long position, long length, MemorySegment flat, long offset, boolean packing) {
    long first = inLeft(position, length);
    if (first > 0) {
      left.copy(position, first, flat, offset, packing);
    }
    if (first < length) {
      right.copy(position + first - left.bytes(), length - first, flat, offset + first, packing);
    }
  }

  @Override
  void locate(long position, long limit, Cursor cursor) {
    if (position < left.bytes()) {
      left.locate(position, inLeft(position, limit), cursor);
    } else {
      right.locate(position - left.bytes(), limit, cursor);
    }
  }

  @Override
  void addTo(Footprint footprint, long position, long length) {
    long first = inLeft(position, length);
    if (first > 0) {
      left.addTo(footprint, position, first);
    }
    if (first < length) {
      right.addTo(footprint, position + first - left.bytes(), length - first);
    }
  }

  /** How much of a range lies in the left part. */
  private long inLeft(long position, long length) {
    return Math.max(0, Math.min(length, left.bytes() - position));
  }

  private static Layout join(Layout first, Layout second) {
    if (first.bytes() == 0 || second.bytes() == 0) {
      return first.bytes() == 0 ? second : first;
    } else if (first instanceof Concatenated tall && tall.height > heightOf(second) + 1) {
      return balanced(tall.left, join(tall.right, second));
    } else if (second instanceof Concatenated tall && tall.height > heightOf(first) + 1) {
      return balanced(join(first, tall.left), tall.right);
    }
    return new Concatenated(first, second);
  }

  /** Joins trees whose heights differ by at most two, with a rotation if they do by two. */
  private static Layout balanced(Layout first, Layout second) {
    if (first instanceof Concatenated tall && tall.height > heightOf(second) + 1) {
      return tall.right instanceof Concatenated inner && inner.height > heightOf(tall.left)
          ? new Concatenated(
              new Concatenated(tall.left, inner.left), new Concatenated(inner.right, second))
          : new Concatenated(tall.left, new Concatenated(tall.right, second));
    } else if (second instanceof Concatenated tall && tall.height > heightOf(first) + 1) {
      return tall.left instanceof Concatenated inner && inner.height > heightOf(tall.right)
          ? new Concatenated(
              new Concatenated(first, inner.left), new Concatenated(inner.right, tall.right))
          : new Concatenated(new Concatenated(first, tall.left), tall.right);
    }
    return new Concatenated(first, second);
  }

  private static int heightOf(Layout layout) {
    return layout instanceof Concatenated rope ? rope.height : 0;
  }

  /** Whether it is known, without a search, not to overlap itself. */
  private static boolean isKnownDisjoint(Layout part) {
    return part instanceof Concatenated rope
        ? Boolean.FALSE.equals(rope.overlapping)
        : part instanceof Contiguous;
  }
}
