package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Copies many equal blocks. Each common pair of memory kinds has its own loops, for the reason that
 * {@link Copy} gives; a shared helper would be compiled once, for all kinds, and be ten times
 * slower.
 *
 * @param bytes of each block
 */
record BlockCopy(long fromAt, long fromStride, long toAt, long toStride, long bytes, int blocks) {
  void run(MemorySegment from, MemorySegment to) {
    if (Copy.NATIVE.isInstance(from) && Copy.NATIVE.isInstance(to)) {
      nativeToNative(from, to);
    } else if (Copy.DOUBLES.isInstance(from) && Copy.NATIVE.isInstance(to)) {
      doublesToNative(from, to);
    } else if (Copy.NATIVE.isInstance(from) && Copy.DOUBLES.isInstance(to)) {
      nativeToDoubles(from, to);
    } else {
      for (int i = 0; i < blocks; i++) {
        Copy.bytes(from, source(i), to, target(i), bytes);
      }
    }
  }

  private void nativeToNative(MemorySegment anyFrom, MemorySegment anyTo) {
    MemorySegment from = Copy.NATIVE.cast(anyFrom);
    MemorySegment to = Copy.NATIVE.cast(anyTo);
    if (bytes == Long.BYTES) {
      for (int i = 0; i < blocks; i++) {
        to.set(JAVA_LONG_UNALIGNED, target(i), from.get(JAVA_LONG_UNALIGNED, source(i)));
      }
    } else {
      for (int i = 0; i < blocks; i++) {
        MemorySegment.copy(from, JAVA_BYTE, source(i), to, JAVA_BYTE, target(i), bytes);
      }
    }
  }

  private void doublesToNative(MemorySegment anyFrom, MemorySegment anyTo) {
    MemorySegment from = Copy.DOUBLES.cast(anyFrom);
    MemorySegment to = Copy.NATIVE.cast(anyTo);
    if (bytes == Long.BYTES) {
      for (int i = 0; i < blocks; i++) {
        to.set(JAVA_LONG_UNALIGNED, target(i), from.get(JAVA_LONG_UNALIGNED, source(i)));
      }
    } else {
      for (int i = 0; i < blocks; i++) {
        MemorySegment.copy(from, JAVA_BYTE, source(i), to, JAVA_BYTE, target(i), bytes);
      }
    }
  }

  private void nativeToDoubles(MemorySegment anyFrom, MemorySegment anyTo) {
    MemorySegment from = Copy.NATIVE.cast(anyFrom);
    MemorySegment to = Copy.DOUBLES.cast(anyTo);
    if (bytes == Long.BYTES) {
      for (int i = 0; i < blocks; i++) {
        to.set(JAVA_LONG_UNALIGNED, target(i), from.get(JAVA_LONG_UNALIGNED, source(i)));
      }
    } else {
      for (int i = 0; i < blocks; i++) {
        MemorySegment.copy(from, JAVA_BYTE, source(i), to, JAVA_BYTE, target(i), bytes);
      }
    }
  }

  private long source(int block) {
    return fromAt + block * fromStride;
  }

  private long target(int block) {
    return toAt + block * toStride;
  }
}
