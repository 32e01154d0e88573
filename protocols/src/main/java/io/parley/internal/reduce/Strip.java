package io.parley.internal.reduce;

import io.parley.internal.layout.ElementType;
import java.lang.foreign.MemorySegment;

/** A primitive array, and the same as a segment. */
public record Strip(Object array, MemorySegment memory) {
  static Strip of(ElementType type, int values) {
    MemorySegment memory =
        switch (type) {
          case BYTE -> MemorySegment.ofArray(new byte[values]);
          case SHORT -> MemorySegment.ofArray(new short[values]);
          case CHAR -> MemorySegment.ofArray(new char[values]);
          case INT -> MemorySegment.ofArray(new int[values]);
          case LONG -> MemorySegment.ofArray(new long[values]);
          case FLOAT -> MemorySegment.ofArray(new float[values]);
          case DOUBLE -> MemorySegment.ofArray(new double[values]);
        };
    return new Strip(memory.heapBase().orElseThrow(), memory);
  }
}
