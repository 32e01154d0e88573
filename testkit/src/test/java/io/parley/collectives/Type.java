package io.parley.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** An element type whose values the reference holds as longs; floats are small whole numbers. */
enum Type {
  BYTE,
  SHORT,
  CHAR,
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  ValueLayout layout() {
    return switch (this) {
      case BYTE -> JAVA_BYTE;
      case SHORT -> JAVA_SHORT;
      case CHAR -> JAVA_CHAR;
      case INT -> JAVA_INT;
      case LONG -> JAVA_LONG;
      case FLOAT -> JAVA_FLOAT;
      case DOUBLE -> JAVA_DOUBLE;
    };
  }

  boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  long narrow(long value) {
    return switch (this) {
      case BYTE -> (byte) value;
      case SHORT -> (short) value;
      case CHAR -> (char) value;
      case INT -> (int) value;
      case LONG, FLOAT, DOUBLE -> value;
    };
  }

  MemorySegment wrap(Object array) {
    return switch (this) {
      case BYTE -> MemorySegment.ofArray((byte[]) array);
      case SHORT -> MemorySegment.ofArray((short[]) array);
      case CHAR -> MemorySegment.ofArray((char[]) array);
      case INT -> MemorySegment.ofArray((int[]) array);
      case LONG -> MemorySegment.ofArray((long[]) array);
      case FLOAT -> MemorySegment.ofArray((float[]) array);
      case DOUBLE -> MemorySegment.ofArray((double[]) array);
    };
  }

  long[] read(MemorySegment memory) {
    var values = new long[(int) (memory.byteSize() / layout().byteSize())];
    for (int at = 0; at < values.length; at++) {
      values[at] =
          switch (this) {
            case BYTE -> memory.getAtIndex(JAVA_BYTE, at);
            case SHORT -> memory.getAtIndex(JAVA_SHORT, at);
            case CHAR -> memory.getAtIndex(JAVA_CHAR, at);
            case INT -> memory.getAtIndex(JAVA_INT, at);
            case LONG -> memory.getAtIndex(JAVA_LONG, at);
            case FLOAT -> (long) memory.getAtIndex(JAVA_FLOAT, at);
            case DOUBLE -> (long) memory.getAtIndex(JAVA_DOUBLE, at);
          };
    }
    return values;
  }

  void write(long[] values, MemorySegment memory) {
    for (int at = 0; at < values.length; at++) {
      switch (this) {
        case BYTE -> memory.setAtIndex(JAVA_BYTE, at, (byte) values[at]);
        case SHORT -> memory.setAtIndex(JAVA_SHORT, at, (short) values[at]);
        case CHAR -> memory.setAtIndex(JAVA_CHAR, at, (char) values[at]);
        case INT -> memory.setAtIndex(JAVA_INT, at, (int) values[at]);
        case LONG -> memory.setAtIndex(JAVA_LONG, at, values[at]);
        case FLOAT -> memory.setAtIndex(JAVA_FLOAT, at, (float) values[at]);
        case DOUBLE -> memory.setAtIndex(JAVA_DOUBLE, at, (double) values[at]);
      }
    }
  }
}
