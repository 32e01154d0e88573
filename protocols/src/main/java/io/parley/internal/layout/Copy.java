package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * Copies between segments. The JDK has one type profile for all callers of {@link
 * MemorySegment#copy}, so in a program with several kinds of memory each small copy makes a dozen
 * virtual calls. A cast to a constant class tells the JIT the kind, which is why these routines
 * look alike.
 *
 * <p>The overload without value layouts moves under 64 bytes word by word. The other always calls
 * the JVM's vector routine, whose masked accesses add a fifth to a small message's latency.
 */
public final class Copy {
  static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();
  private static final Class<? extends MemorySegment> BYTES =
      MemorySegment.ofArray(new byte[0]).getClass();
  static final Class<? extends MemorySegment> DOUBLES =
      MemorySegment.ofArray(new double[0]).getClass();

  /** From here on the virtual calls are lost in the copy, and the JIT is spared the routines. */
  private static final long LONG_BYTES = 4096;

  private Copy() {}

  public static void bytes(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    if (length >= LONG_BYTES) {
      MemorySegment.copy(from, JAVA_BYTE, fromOffset, to, JAVA_BYTE, toOffset, length);
    } else {
      shortRun(from, fromOffset, to, toOffset, length);
    }
  }

  private static void shortRun(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    if (NATIVE.isInstance(from)) {
      fromNative(from, fromOffset, to, toOffset, length);
    } else if (NATIVE.isInstance(to)) {
      toNative(from, fromOffset, to, toOffset, length);
    } else if (DOUBLES.isInstance(from) && DOUBLES.isInstance(to)) {
      MemorySegment.copy(DOUBLES.cast(from), fromOffset, DOUBLES.cast(to), toOffset, length);
    } else {
      MemorySegment.copy(from, fromOffset, to, toOffset, length);
    }
  }

  private static void fromNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    if (NATIVE.isInstance(to)) {
      MemorySegment.copy(NATIVE.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
    } else if (DOUBLES.isInstance(to)) {
      MemorySegment.copy(NATIVE.cast(from), fromOffset, DOUBLES.cast(to), toOffset, length);
    } else if (BYTES.isInstance(to)) {
      MemorySegment.copy(NATIVE.cast(from), fromOffset, BYTES.cast(to), toOffset, length);
    } else {
      MemorySegment.copy(NATIVE.cast(from), fromOffset, to, toOffset, length);
    }
  }

  private static void toNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    if (DOUBLES.isInstance(from)) {
      MemorySegment.copy(DOUBLES.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
    } else if (BYTES.isInstance(from)) {
      MemorySegment.copy(BYTES.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
    } else {
      MemorySegment.copy(from, fromOffset, NATIVE.cast(to), toOffset, length);
    }
  }
}
