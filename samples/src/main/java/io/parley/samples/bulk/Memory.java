package io.parley.samples.bulk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.Parley;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.zip.CRC32C;

/** Where payloads lie, on both sides and for both carriers. */
enum Memory {
  HEAP,
  SHARED;

  /** Divides every payload. */
  private static final int PART_BYTES = 1 << 16;

  /** It lasts as long as the JVM. */
  MemorySegment allocate(Parley parley, int bytes) {
    return this == HEAP
        ? MemorySegment.ofArray(new byte[bytes])
        : parley.newArena().allocate(bytes);
  }

  static long checksum(MemorySegment data) {
    var sum = new CRC32C();
    var part = new byte[PART_BYTES];
    for (long offset = 0; offset < data.byteSize(); offset += part.length) {
      MemorySegment.copy(data, JAVA_BYTE, offset, part, 0, part.length);
      sum.update(part);
    }
    return sum.getValue();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
