package io.parley;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * An immutable view of memory: which elements, of what type, in what order. It copies nothing, and
 * can be used for many calls. A sender's and a receiver's layouts need not be alike.
 *
 * <p>The memory stays the caller's, and belongs to Parley only while an operation uses it. A range
 * outside the view is an {@link IllegalArgumentException}. So is receiving into a view that is
 * read-only, or whose blocks overlap.
 */
public final class Buffer {
  private static final Buffer EMPTY = new Buffer(Layout.EMPTY, ElementType.BYTE);

  /** Stands for the threads that move a buffer's bytes. Never started. */
  private static final Thread ANOTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

  final Layout layout;
  final ElementType type;

  private Buffer(Layout layout, ElementType type) {
    this.layout = layout;
    this.type = type;
  }

  /** The whole array. */
  public static Buffer of(byte[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.BYTE);
  }

  /** The whole array. */
  public static Buffer of(short[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.SHORT);
  }

  /** The whole array. */
  public static Buffer of(char[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.CHAR);
  }

  /** The whole array. */
  public static Buffer of(int[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.INT);
  }

  /** The whole array. */
  public static Buffer of(long[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.LONG);
  }

  /** The whole array. */
  public static Buffer of(float[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.FLOAT);
  }

  /** The whole array. */
  public static Buffer of(double[] array) {
    return new Buffer(
        Layout.of(MemorySegment.ofArray(requireNonNull(array, "array"))), ElementType.DOUBLE);
  }

  /** The bytes from its position to its limit, as they are now. Neither is ever moved. */
  public static Buffer of(ByteBuffer bytes) {
    return of(MemorySegment.ofBuffer(requireNonNull(bytes, "bytes")));
  }

  /**
   * All of a segment, as bytes.
   *
   * @throws IllegalArgumentException if its arena is confined or closed
   */
  public static Buffer of(MemorySegment bytes) {
    return of(requireNonNull(bytes, "bytes"), JAVA_BYTE);
  }

  /**
   * All of a segment, as elements such as {@link ValueLayout#JAVA_DOUBLE}.
   *
   * @throws IllegalArgumentException if its arena is confined or closed, it holds no whole number
   *     of elements, or they are not numbers in this machine's byte order
   */
  public static Buffer of(MemorySegment memory, ValueLayout element) {
    ElementType type = typeOf(element);
    if (!memory.isAccessibleBy(ANOTHER_THREAD)) {
      throw new IllegalArgumentException(
          "the segment is confined to one thread, and Parley's threads must reach it; allocate it"
              + " from newArena() or Arena.ofShared()");
    }
    if (!memory.scope().isAlive()) {
      throw new IllegalArgumentException("the segment's arena is closed");
    }
    if (memory.byteSize() % type.bytes() != 0) {
      throw new IllegalArgumentException(
          "a segment of "
              + memory.byteSize()
              + " bytes is no whole number of "
              + element.carrier()
              + "s");
    }
    return new Buffer(Layout.of(memory), type);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(byte[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.BYTE);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(short[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.SHORT);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(char[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.CHAR);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(int[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.INT);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(long[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.LONG);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(float[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.FLOAT);
  }

  /** The rows, one after the other. They may differ in length. */
  public static Buffer ofRows(double[][] rows) {
    return join(rowsOf(rows).map(Buffer::of), ElementType.DOUBLE);
  }

  /** No elements. It matches any type. */
  public static Buffer empty() {
    return EMPTY;
  }

  /** The parts, one after the other. Those that are not empty must have one element type. */
  public static Buffer concat(Buffer... parts) {
    List<ElementType> types =
        Arrays.stream(requireNonNull(parts, "parts"))
            .filter(part -> part.bytes() > 0)
            .map(part -> part.type)
            .distinct()
            .toList();
    if (types.size() > 1) {
      throw new IllegalArgumentException(
          "concat takes parts of one element type, not " + Arrays.toString(parts));
    }
    return join(
        Arrays.stream(parts),
        !types.isEmpty() ? types.getFirst() : parts.length > 0 ? parts[0].type : ElementType.BYTE);
  }

  /** So many elements of this view, from {@code first} on. */
  public Buffer slice(long first, long count) {
    checkRange("slice", first, count);
    return new Buffer(layout.slice(first * type.bytes(), count * type.bytes()), type);
  }

  /** Blocks of this view that start {@code stride} elements apart, such as a matrix column. */
  public Buffer strided(long first, long blocks, long blockLength, long stride) {
    if ((blocks | blockLength | stride) < 0) {
      throw new IllegalArgumentException(
          "strided takes nothing negative, but has "
              + blocks
              + " blocks of "
              + blockLength
              + " with stride "
              + stride);
    }
    try {
      checkRange(
          "strided layout",
          first,
          blocks == 0 || blockLength == 0
              ? 0
              : Math.addExact(Math.multiplyExact(blocks - 1, stride), blockLength));
      long size = type.bytes();
      long _ = Math.multiplyExact(Math.multiplyExact(blocks, blockLength), size);
      return new Buffer(
          layout.strided(first * size, blocks, blockLength * size, stride * size), type);
    } catch (ArithmeticException overflow) {
      throw new IllegalArgumentException(
          blocks
              + " blocks of "
              + blockLength
              + " with stride "
              + stride
              + " overrun a buffer of "
              + this,
          overflow);
    }
  }

  /** Blocks of this view, in the order given. */
  public Buffer indexed(long[] starts, long[] lengths) {
    if (starts.length != lengths.length) {
      throw new IllegalArgumentException(
          "indexed has " + starts.length + " starts but " + lengths.length + " lengths");
    }
    for (int i = 0; i < starts.length; i++) {
      checkRange("indexed block", starts[i], lengths[i]);
    }
    return new Buffer(layout.indexed(inBytes(starts), inBytes(lengths)), type);
  }

  /** How many elements the view has. */
  public long count() {
    return type.count(layout.bytes());
  }

  /** How many bytes its elements take, without the gaps between them. */
  public long bytes() {
    return layout.bytes();
  }

  @Override
  public String toString() {
    return type.describe(bytes());
  }

  Layout writable() {
    if (layout.isReadOnly()) {
      throw new IllegalArgumentException(
          "cannot receive into read-only memory; pass a writable segment or ByteBuffer");
    }
    if (layout.overlapsItself()) {
      throw new IllegalArgumentException(
          "cannot receive into blocks that overlap; check the stride, or the starts and lengths");
    }
    return layout;
  }

  private long[] inBytes(long[] elements) {
    return Arrays.stream(elements).map(count -> count * type.bytes()).toArray();
  }

  private void checkRange(String what, long first, long span) {
    if (first < 0 || span < 0 || first > count() - span) {
      throw new IllegalArgumentException(
          "the "
              + what
              + " starts at element "
              + first
              + " and spans "
              + span
              + ", which is outside a buffer of "
              + this);
    }
  }

  private static <R> Stream<R> rowsOf(R[] rows) {
    return Arrays.stream(requireNonNull(rows, "rows")).map(row -> requireNonNull(row, "a row"));
  }

  private static Buffer join(Stream<Buffer> parts, ElementType type) {
    return new Buffer(Layout.concat(parts.map(part -> part.layout).toList()), type);
  }

  private static ElementType typeOf(ValueLayout element) {
    if (element.byteSize() > 1 && !element.order().equals(ByteOrder.nativeOrder())) {
      throw new IllegalArgumentException(
          "elements must be in this machine's byte order; send other orders as bytes");
    }
    return switch (element) {
      case ValueLayout.OfByte _ -> ElementType.BYTE;
      case ValueLayout.OfShort _ -> ElementType.SHORT;
      case ValueLayout.OfChar _ -> ElementType.CHAR;
      case ValueLayout.OfInt _ -> ElementType.INT;
      case ValueLayout.OfLong _ -> ElementType.LONG;
      case ValueLayout.OfFloat _ -> ElementType.FLOAT;
      case ValueLayout.OfDouble _ -> ElementType.DOUBLE;
      case ValueLayout.OfBoolean _, AddressLayout _ ->
          throw new IllegalArgumentException(
              "elements are bytes, shorts, chars, ints, longs, floats or doubles, not " + element);
    };
  }
}
