package io.parley.internal.layout;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, ordered list of memory segments, seen as one run of bytes. A position counts bytes
 * of that run. Every copy names its position, so a transfer can stop and resume anywhere.
 *
 * <p>Callers check ranges against {@link #bytes()}. Copying throws {@link IllegalStateException} if
 * the memory's arena was closed.
 */
public abstract sealed class Layout permits Contiguous, Strided, Concatenated, Sink {
  public static final Layout EMPTY = of(MemorySegment.ofArray(new byte[0]));

  /** What to say when a copy throws {@link IllegalStateException}. */
  public static final String CLOSED_ARENA =
      "the buffer's arena was closed while the buffer was in use";

  private static final AtomicLong FAULTS = new AtomicLong();

  private final long bytes;

  /** What all its bytes lie in, as {@link Footprint#ownerOf} has it; null if that is not known. */
  final @Nullable Object owner;

  /** If it has an owner, no byte's address there is less than this. */
  final long low;

  /** If it has an owner, every byte's address there is less than this. */
  final long high;

  /** The last layout that took a search to tell from this one. Losing it only costs another. */
  private @Nullable WeakReference<Layout> apart;

  Layout(long bytes, @Nullable Object owner, long low, long high) {
    this.bytes = bytes;
    this.owner = owner;
    this.low = low;
    this.high = high;
  }

  public static Layout of(MemorySegment memory) {
    return new Contiguous(memory);
  }

  public static Layout of(byte[] bytes) {
    return of(MemorySegment.ofArray(bytes));
  }

  /** All of a primitive array. Anything else has no bytes. */
  public static MemorySegment segmentOf(Object whole) {
    return switch (whole) {
      case byte[] array -> MemorySegment.ofArray(array);
      case short[] array -> MemorySegment.ofArray(array);
      case char[] array -> MemorySegment.ofArray(array);
      case int[] array -> MemorySegment.ofArray(array);
      case long[] array -> MemorySegment.ofArray(array);
      case float[] array -> MemorySegment.ofArray(array);
      case double[] array -> MemorySegment.ofArray(array);
      default -> MemorySegment.NULL;
    };
  }

  public static Layout concat(List<Layout> parts) {
    return Concatenated.of(parts);
  }

  /** How many copies in this JVM have met a closed arena. */
  public static long faults() {
    return FAULTS.get();
  }

  /** The one array that all its bytes lie in, if that is known. */
  public final @Nullable Object array() {
    return owner != null && owner.getClass().isArray() ? owner : null;
  }

  public final long bytes() {
    return bytes;
  }

  /** Copies a range of this layout to consecutive bytes. */
  public final void pack(long position, long length, MemorySegment to, long toOffset) {
    copyCountingFaults(position, length, to, toOffset, true);
  }

  /** Fills a range of this layout from consecutive bytes. */
  public final void unpack(long position, long length, MemorySegment from, long fromOffset) {
    copyCountingFaults(position, length, from, fromOffset, false);
  }

  /** Copies all of this layout to the start of another. */
  public final void copyTo(Layout target) {
    for (var run = new Cursor(this, 0); run.hasRemaining(); run.advance(run.length())) {
      target.unpack(run.position(), run.length(), run.memory(), run.offset());
    }
  }

  /** Whether both are the same bytes of memory, in the same order. */
  public final boolean coincides(Layout other) {
    if (this == other || bytes != other.bytes || other instanceof Sink) {
      return this == other;
    } else if (bytes == 0 || isPlainlyApartFrom(other)) {
      return bytes == 0;
    } else if (this instanceof Contiguous
        && other instanceof Contiguous
        && owner != null
        && other.owner != null) {
      return low == other.low;
    }
    var mine = new Cursor(this, 0);
    for (var theirs = new Cursor(other, 0); mine.hasRemaining(); ) {
      if (!mine.memory()
          .asSlice(mine.offset(), 0)
          .equals(theirs.memory().asSlice(theirs.offset(), 0))) {
        return false;
      }
      long common = Math.min(mine.length(), theirs.length());
      mine.advance(common);
      theirs.advance(common);
    }
    return true;
  }

  /** Whether both share a byte of memory. Layouts that only interleave do not. */
  public final boolean overlaps(Layout other) {
    if (isPlainlyApartFrom(other) || bytes == 0 || other.bytes == 0) {
      return false;
    } else if (this instanceof Contiguous mine && other instanceof Contiguous theirs) {
      return mine.segment().asOverlappingSlice(theirs.segment()).isPresent();
    }
    WeakReference<Layout> known = apart;
    if (known != null && known.refersTo(other)) {
      return false;
    } else if (Footprint.overlap(this, other)) {
      return true;
    }
    apart = new WeakReference<>(other);
    return false;
  }

  /** A range of it, if that lies in one segment. */
  public final @Nullable MemorySegment asSegment(long position, long length) {
    if (this instanceof Sink) {
      return null;
    }
    var run = new Cursor(this, position);
    return run.length() >= length ? run.memory().asSlice(run.offset(), length) : null;
  }

  public final byte[] toArray() {
    var array = new byte[Math.toIntExact(bytes)];
    pack(0, bytes, MemorySegment.ofArray(array), 0);
    return array;
  }

  public final Layout slice(long position, long length) {
    if (length == bytes) {
      return this;
    }
    return length == 0 ? EMPTY : properSlice(position, length);
  }

  public final Layout strided(long position, long blocks, long blockBytes, long strideBytes) {
    if (blocks <= 1 || blockBytes == 0 || blockBytes == strideBytes) {
      return slice(position, blocks * blockBytes);
    }
    return Strided.of(this, position, blocks, blockBytes, strideBytes);
  }

  public final Layout indexed(long[] positions, long[] lengths) {
    var parts = new ArrayList<Layout>(positions.length);
    for (int i = 0; i < positions.length; i++) {
      parts.add(slice(positions[i], lengths[i]));
    }
    return concat(parts);
  }

  /** About how many segments there are; enough to tell large blocks from small. */
  public abstract long segments();

  public abstract boolean isReadOnly();

  /** Whether it has a byte twice, which a receive cannot fill. Only the first call may search. */
  public abstract boolean overlapsItself();

  abstract Layout properSlice(long position, long length);

  abstract void copy(long position, long length, MemorySegment flat, long offset, boolean packing);

  /** Points the cursor at the segment that holds the position, for at most {@code limit} bytes. */
  abstract void locate(long position, long limit, Cursor cursor);

  /** Adds the memory of a range, which is not empty. */
  abstract void addTo(Footprint footprint, long position, long length);

  /** How many strided layouts lie on top of each other in this one. */
  int nesting() {
    return 0;
  }

  /** The usual case, told without a search. */
  @SuppressWarnings("ReferenceEquality") // An owner is one particular array.
  final boolean isPlainlyApartFrom(Layout other) {
    return owner != null
        && other.owner != null
        && (owner != other.owner || high <= other.low || other.high <= low);
  }

  private void copyCountingFaults(
      long position, long length, MemorySegment flat, long offset, boolean packing) {
    try {
      copy(position, length, flat, offset, packing);
    } catch (IllegalStateException closedArena) {
      FAULTS.incrementAndGet();
      throw closedArena;
    }
  }
}
