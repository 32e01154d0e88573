package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * Copies between segments. The JDK has one type profile for all callers of {@link
 * MemorySegment#copy}, so in a program with several kinds of memory each small copy makes a dozen
 * virtual calls. A cast to a constant class tells the JIT the kind, which is why these routines
 * look alike. Each is its own method, so that only those in use are compiled, and each once.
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
      longRun(from, fromOffset, to, toOffset, length);
    } else if (NATIVE.isInstance(from)) {
      if (NATIVE.isInstance(to)) {
        nativeToNative(from, fromOffset, to, toOffset, length);
      } else if (DOUBLES.isInstance(to)) {
        nativeToDoubles(from, fromOffset, to, toOffset, length);
      } else if (BYTES.isInstance(to)) {
        nativeToBytes(from, fromOffset, to, toOffset, length);
      } else {
        nativeToAny(from, fromOffset, to, toOffset, length);
      }
    } else if (NATIVE.isInstance(to)) {
      if (DOUBLES.isInstance(from)) {
        doublesToNative(from, fromOffset, to, toOffset, length);
      } else if (BYTES.isInstance(from)) {
        bytesToNative(from, fromOffset, to, toOffset, length);
      } else {
        anyToNative(from, fromOffset, to, toOffset, length);
      }
    } else if (DOUBLES.isInstance(from) && DOUBLES.isInstance(to)) {
      doublesToDoubles(from, fromOffset, to, toOffset, length);
    } else {
      anyToAny(from, fromOffset, to, toOffset, length);
    }
  }

  private static void longRun(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(from, JAVA_BYTE, fromOffset, to, JAVA_BYTE, toOffset, length);
  }

  private static void nativeToNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(NATIVE.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
  }

  private static void nativeToDoubles(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(NATIVE.cast(from), fromOffset, DOUBLES.cast(to), toOffset, length);
  }

  private static void nativeToBytes(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(NATIVE.cast(from), fromOffset, BYTES.cast(to), toOffset, length);
  }

  private static void nativeToAny(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(NATIVE.cast(from), fromOffset, to, toOffset, length);
  }

  private static void doublesToNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(DOUBLES.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
  }

  private static void bytesToNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(BYTES.cast(from), fromOffset, NATIVE.cast(to), toOffset, length);
  }

  private static void anyToNative(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(from, fromOffset, NATIVE.cast(to), toOffset, length);
  }

  private static void doublesToDoubles(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(DOUBLES.cast(from), fromOffset, DOUBLES.cast(to), toOffset, length);
  }

  private static void anyToAny(
      MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
    MemorySegment.copy(from, fromOffset, to, toOffset, length);
  }
}
