package io.parley;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.util.ByteStrings;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.pekko.util.ByteString;

/**
 * An immutable view of memory: which elements, of what type, in what order. It copies nothing, and
 * can be used for many calls. A sender's and a receiver's layouts need not be alike.
 *
 * <p>The memory stays the caller's, and belongs to Parley only while an operation uses it. A range
 * outside the view is an {@link IllegalArgumentException}. So is receiving into a view that is
 * read-only, or that has any element twice. That is checked once, so keep a view of many blocks for
 * the next call.
 */
public final class Buffer {
  private static final Buffer EMPTY = new Buffer(Layout.EMPTY, ElementType.BYTE);

  /** Stands for the threads that move a buffer's bytes. Never started. */
  private static final Thread ANOTHER_THREAD = Thread.ofVirtual().unstarted(() -> {});

  final Layout layout;
  final ElementType type;

  /** Whether it counts as bytes only because nobody has said what it holds. */
  final boolean untyped;

  /** Threads that race here only check again. */
  private boolean provedWritable;

  private Buffer(MemorySegment memory, ElementType type) {
    this(Layout.of(memory), type);
  }

  private Buffer(Layout layout, ElementType type) {
    this(layout, type, false);
  }

  private Buffer(Layout layout, ElementType type, boolean untyped) {
    this.layout = layout;
    this.type = type;
    this.untyped = untyped;
  }

  /** The whole array. */
  public static Buffer of(byte[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.BYTE);
  }

  /** The whole array. */
  public static Buffer of(short[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.SHORT);
  }

  /** The whole array. */
  public static Buffer of(char[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.CHAR);
  }

  /** The whole array. */
  public static Buffer of(int[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.INT);
  }

  /** The whole array. */
  public static Buffer of(long[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.LONG);
  }

  /** The whole array. */
  public static Buffer of(float[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.FLOAT);
  }

  /** The whole array. */
  public static Buffer of(double[] array) {
    return new Buffer(MemorySegment.ofArray(requireNonNull(array, "array")), ElementType.DOUBLE);
  }

  /**
   * The bytes from its position to its limit, as they are now. Neither is ever moved, and its byte
   * order does not matter. Arithmetic needs a typed view, such as {@link #of(DoubleBuffer)}.
   */
  public static Buffer of(ByteBuffer bytes) {
    return of(MemorySegment.ofBuffer(requireNonNull(bytes, "bytes")));
  }

  /** Its bytes, read-only and with no copy. */
  public static Buffer of(ByteString data) {
    return new Buffer(ByteStrings.layoutOf(requireNonNull(data, "data")), ElementType.BYTE, true);
  }

  /** As {@link #of(DoubleBuffer)}. */
  public static Buffer of(ShortBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_SHORT);
  }

  /** As {@link #of(DoubleBuffer)}. */
  public static Buffer of(CharBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_CHAR);
  }

  /** As {@link #of(DoubleBuffer)}. */
  public static Buffer of(IntBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_INT);
  }

  /** As {@link #of(DoubleBuffer)}. */
  public static Buffer of(LongBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_LONG);
  }

  /** As {@link #of(DoubleBuffer)}. */
  public static Buffer of(FloatBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_FLOAT);
  }

  /**
   * The elements from its position to its limit, as they are now. Neither is ever moved.
   *
   * @throws IllegalArgumentException if they are not in this machine's byte order
   */
  public static Buffer of(DoubleBuffer data) {
    return ofTyped(requireNonNull(data, "data"), data.order(), JAVA_DOUBLE);
  }

  /**
   * All of a segment, as bytes. Arithmetic needs {@link #of(MemorySegment, ValueLayout)}.
   *
   * @throws IllegalArgumentException if its arena is confined or closed
   */
  public static Buffer of(MemorySegment bytes) {
    checkReachable(requireNonNull(bytes, "bytes"));
    return new Buffer(Layout.of(bytes), ElementType.BYTE, true);
  }

  /**
   * All of a segment, as elements such as {@link ValueLayout#JAVA_DOUBLE}.
   *
   * @throws IllegalArgumentException if its arena is confined or closed, it holds no whole number
   *     of elements, or they are not numbers in this machine's byte order
   */
  public static Buffer of(MemorySegment memory, ValueLayout element) {
    ElementType type = typeOf(element);
    checkReachable(memory);
    if (memory.byteSize() % type.bytes() != 0) {
      throw new IllegalArgumentException(
          "a segment of %s bytes is no whole number of %ss"
              .formatted(memory.byteSize(), element.carrier()));
    }
    return new Buffer(memory, type);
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
    return new Buffer(
        Layout.concat(Arrays.stream(parts).map(part -> part.layout).toList()),
        !types.isEmpty() ? types.getFirst() : parts.length > 0 ? parts[0].type : ElementType.BYTE,
        Arrays.stream(parts).anyMatch(part -> part.untyped && part.bytes() > 0));
  }

  /** So many elements of this view, from {@code first} on. */
  public Buffer slice(long first, long count) {
    checkRange("slice", first, count);
    return over(layout.slice(first * type.bytes(), count * type.bytes()));
  }

  /** Blocks of this view that start {@code stride} elements apart, such as a matrix column. */
  public Buffer strided(long first, long blocks, long blockLength, long stride) {
    if ((blocks | blockLength | stride) < 0) {
      throw new IllegalArgumentException(
          "strided takes nothing negative, but has %s blocks of %s with stride %s"
              .formatted(blocks, blockLength, stride));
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
      return over(layout.strided(first * size, blocks, blockLength * size, stride * size));
    } catch (ArithmeticException overflow) {
      throw new IllegalArgumentException(
          "%s blocks of %s with stride %s overrun a buffer of %s"
              .formatted(blocks, blockLength, stride, this),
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
    return over(layout.indexed(inBytes(starts), inBytes(lengths)));
  }

  /**
   * A box within this view, which is taken as a row-major array of any number of dimensions.
   *
   * @param shape the whole array's extent in each dimension; the last varies fastest
   * @param start the box's first index in each
   * @param size the box's extent in each
   */
  public Buffer subarray(long[] shape, long[] start, long[] size) {
    checkBox(
        requireNonNull(shape, "shape"),
        requireNonNull(start, "start"),
        requireNonNull(size, "size"));
    if (Arrays.stream(size).anyMatch(extent -> extent == 0)) {
      return slice(0, 0);
    }
    // Each pass narrows one dimension, from the outermost in.
    Buffer box = this;
    long outer = 1;
    long inner = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
    for (int dimension = 0; dimension < shape.length; dimension++) {
      long stride = inner;
      inner /= shape[dimension];
      box = box.strided(start[dimension] * inner, outer, size[dimension] * inner, stride);
      outer *= size[dimension];
    }
    return box;
  }

  /**
   * Consecutive slices of so many elements, from the start, for the collectives that take lists.
   */
  public List<Buffer> blocks(long... counts) {
    var blocks = new ArrayList<Buffer>(requireNonNull(counts, "counts").length);
    long first = 0;
    for (long count : counts) {
      checkRange("block", first, count);
      blocks.add(slice(first, count));
      first += count;
    }
    return Collections.unmodifiableList(blocks);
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

  /** The same kind of elements in other memory. */
  Buffer over(Layout other) {
    return new Buffer(other, type, untyped);
  }

  Layout writable() {
    if (!provedWritable) {
      Layout _ = checkWritable(layout);
      provedWritable = true;
    }
    return layout;
  }

  static Layout checkWritable(Layout layout) {
    if (layout.isReadOnly()) {
      throw new IllegalArgumentException(
          "cannot receive into read-only memory; pass a writable segment or NIO buffer");
    }
    if (layout.overlapsItself()) {
      throw new IllegalArgumentException(
          "cannot receive into blocks that overlap; check the stride, the starts and lengths, and"
              + " that no row or part is there twice");
    }
    return layout;
  }

  private long[] inBytes(long[] elements) {
    return Arrays.stream(elements).map(count -> count * type.bytes()).toArray();
  }

  private void checkRange(String what, long first, long span) {
    if (first < 0 || span < 0 || first > count() - span) {
      throw new IllegalArgumentException(
          "the %s starts at element %s and spans %s, which is outside a buffer of %s"
              .formatted(what, first, span, this));
    }
  }

  private void checkBox(long[] shape, long[] start, long[] size) {
    if (shape.length == 0 || start.length != shape.length || size.length != shape.length) {
      throw new IllegalArgumentException(
          "subarray takes a shape, start and size of one length, at least 1, not of %s, %s and %s"
              .formatted(shape.length, start.length, size.length));
    }
    BigInteger elements = BigInteger.ONE;
    for (int i = 0; i < shape.length; i++) {
      if ((shape[i] | start[i] | size[i]) < 0 || start[i] > shape[i] - size[i]) {
        throw new IllegalArgumentException(
            "in dimension %s, the subarray starts at %s and spans %s, which is outside the shape %s"
                .formatted(i, start[i], size[i], Arrays.toString(shape)));
      }
      elements = elements.multiply(BigInteger.valueOf(shape[i]));
    }
    if (elements.compareTo(BigInteger.valueOf(count())) > 0) {
      throw new IllegalArgumentException(
          "the shape %s has %s elements, more than a buffer of %s"
              .formatted(Arrays.toString(shape), elements, this));
    }
  }

  private static Buffer ofTyped(java.nio.Buffer data, ByteOrder order, ValueLayout element) {
    if (!order.equals(ByteOrder.nativeOrder())) {
      throw new IllegalArgumentException(
          ("the buffer is %s, but elements must be in this machine's byte order; call"
                  + " order(ByteOrder.nativeOrder()) on the ByteBuffer before you fill it or take"
                  + " a view of it, or send the ByteBuffer itself")
              .formatted(order));
    }
    MemorySegment memory;
    try {
      memory = MemorySegment.ofBuffer(data);
    } catch (IllegalArgumentException noMemory) {
      throw new IllegalArgumentException(
          "a CharBuffer that wraps a string has no memory of its own; pass the string's"
              + " toCharArray()",
          noMemory);
    }
    return of(memory, element);
  }

  private static void checkReachable(MemorySegment memory) {
    if (!memory.isAccessibleBy(ANOTHER_THREAD)) {
      throw new IllegalArgumentException(
          "the segment is confined to one thread, and Parley's threads must reach it; allocate it"
              + " from newArena() or Arena.ofShared()");
    }
    if (!memory.scope().isAlive()) {
      throw new IllegalArgumentException("the segment's arena is closed");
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
          "elements must be in this machine's byte order; use a layout such as JAVA_DOUBLE without"
              + " withOrder, or send other orders as bytes");
    }
    String problem = "elements are bytes, shorts, chars, ints, longs, floats or doubles, not ";
    return ElementType.of(element.carrier())
        .orElseThrow(() -> new IllegalArgumentException(problem + element));
  }
}
