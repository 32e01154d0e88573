package mpi;

import io.parley.Buffer;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** The four arguments that name a message's memory, checked. */
record Region(Object array, int offset, int count, Datatype type) {
  private static final Object NO_ARRAY = new byte[0];

  /**
   * Where a receive puts its data: the program's array, or a copy that {@code finish} moves there.
   */
  record Landing(Region region, Buffer buffer, @Nullable Object copy) {
    void finish(long bytes) {
      if (copy != null) {
        region.fillFromNumbers(copy, (int) (bytes / region.type.element.bytes));
      }
    }

    void finish() {
      finish(buffer.bytes());
    }
  }

  static Region of(@Nullable Object array, long offset, int count, Datatype type) {
    if (MPIException.checkCount("count", count) == 0 || type.Size() == 0) {
      return new Region(array == null ? NO_ARRAY : array, 0, count, type);
    }
    if (array == null || !type.element.arrayType.isInstance(array)) {
      throw wrongArray(array, type);
    }
    long last = (count - 1L) * type.Extent();
    long low = offset + type.runs.low() + Math.min(0, last);
    long high = offset + type.runs.high() + Math.max(0, last);
    if (low < 0 || high > Array.getLength(array)) {
      throw new MPIException(
          "%s items at offset %s take elements %s to %s, but the array has %s"
              .formatted(count, offset, low, high - 1, Array.getLength(array)));
    }
    MPIException.checkCount("number of elements", (long) count * type.Size());
    return new Region(array, Runs.index(offset), count, type);
  }

  int elements() {
    return count * type.Size();
  }

  boolean holdsObjects() {
    return type.element == Element.OBJECT;
  }

  /** What to send. Only booleans are copied, since no memory segment can view their array. */
  Buffer outgoing() {
    return type.element == Element.BOOLEAN ? snapshot() : view();
  }

  /** What to send in a call that also writes to another region, which may be in the same array. */
  Buffer outgoingBeside(@Nullable Object written) {
    return array == written ? snapshot() : outgoing();
  }

  /** What to send, in memory of its own. */
  Buffer snapshot() {
    return elements() == 0 ? Buffer.empty() : Element.view(numbers());
  }

  Landing landing() {
    if (elements() > 0
        && (type.element == Element.BOOLEAN
            || (!type.dense && type.runsOf(count).hasAnElementTwice()))) {
      Object copy = newNumbers();
      return new Landing(this, Element.view(copy), copy);
    }
    return new Landing(this, view(), null);
  }

  /** The same shape in a new array. */
  Region blank() {
    Runs runs = type.runsOf(count);
    int before = Math.max(0, -runs.low());
    Class<?> component = (elements() == 0 ? NO_ARRAY : array).getClass().getComponentType();
    return new Region(
        Array.newInstance(component, before + Math.max(0, runs.high())), before, count, type);
  }

  /** Its elements without gaps, in a new array. Booleans become bytes. */
  Object numbers() {
    Object compact = compact();
    if (!(compact instanceof boolean[] flags)) {
      return compact;
    }
    var bytes = new byte[flags.length];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (flags[i] ? 1 : 0);
    }
    return bytes;
  }

  /** An array such as {@link #numbers} gives, of zeros. */
  Object newNumbers() {
    return Array.newInstance(type.element.layout().carrier(), elements());
  }

  void fillFromNumbers(Object numbers, int length) {
    if (type.element != Element.BOOLEAN) {
      fillFrom(numbers, length);
      return;
    }
    var bytes = (byte[]) numbers;
    var flags = new boolean[length];
    for (int i = 0; i < length; i++) {
      flags[i] = bytes[i] != 0;
    }
    fillFrom(flags, length);
  }

  /** Its elements without gaps, in a new array. */
  Object compact() {
    Object compact = Array.newInstance(type.element.arrayType.getComponentType(), elements());
    Runs runs = type.runsOf(count);
    for (int run = 0, done = 0; run < runs.count(); done += runs.length(run), run++) {
      System.arraycopy(array, offset + runs.start(run), compact, done, runs.length(run));
    }
    return compact;
  }

  /** Sets its first elements, and leaves the rest. */
  void fillFrom(Object compact, int length) {
    Runs runs = type.runsOf(count);
    for (int run = 0, done = 0;
        run < runs.count() && done < length;
        done += runs.length(run), run++) {
      System.arraycopy(
          compact,
          done,
          array,
          offset + runs.start(run),
          Math.min(runs.length(run), length - done));
    }
  }

  private Buffer view() {
    int elements = elements();
    if (elements == 0) {
      return Buffer.empty();
    }
    Buffer whole = Element.view(array);
    if (!type.dense) {
      return type.runsOf(count).viewIn(whole, offset);
    }
    return elements == Array.getLength(array)
        ? whole
        : whole.slice((long) offset + type.runs.low(), elements);
  }

  private static MPIException wrongArray(@Nullable Object array, Datatype type) {
    return new MPIException(
        "a buffer of MPI.%s is a %s, not %s%s"
            .formatted(
                type.element,
                type.element.arrayType.getTypeName(),
                array == null ? "null" : array.getClass().getTypeName(),
                array instanceof Object[] ? "; send its rows one by one, or as MPI.OBJECT" : ""));
  }
}
