package mpi;

import io.parley.Buffer;
import java.lang.foreign.ValueLayout;

/** What an array holds: the base type of a datatype. */
enum Element {
  BYTE(byte[].class, 1),
  CHAR(char[].class, 2),
  SHORT(short[].class, 2),
  BOOLEAN(boolean[].class, 1),
  INT(int[].class, 4),
  LONG(long[].class, 8),
  FLOAT(float[].class, 4),
  DOUBLE(double[].class, 8),
  OBJECT(Object[].class, 0),
  /** Of the bound markers, and of a struct of nothing else. */
  NONE(Object.class, 0);

  final Class<?> arrayType;
  final int bytes;

  Element(Class<?> arrayType, int bytes) {
    this.arrayType = arrayType;
    this.bytes = bytes;
  }

  /** A view of a whole array of numbers. */
  static Buffer view(Object array) {
    return switch (array) {
      case double[] doubles -> Buffer.of(doubles);
      case int[] ints -> Buffer.of(ints);
      case byte[] bytes -> Buffer.of(bytes);
      case long[] longs -> Buffer.of(longs);
      case float[] floats -> Buffer.of(floats);
      case char[] chars -> Buffer.of(chars);
      case short[] shorts -> Buffer.of(shorts);
      default -> throw new IllegalStateException("no view of " + array.getClass().getTypeName());
    };
  }

  /** Native order, so that packed bytes match a receive of their type. */
  ValueLayout layout() {
    return switch (this) {
      case BYTE, BOOLEAN, OBJECT, NONE -> ValueLayout.JAVA_BYTE;
      case CHAR -> ValueLayout.JAVA_CHAR_UNALIGNED;
      case SHORT -> ValueLayout.JAVA_SHORT_UNALIGNED;
      case INT -> ValueLayout.JAVA_INT_UNALIGNED;
      case LONG -> ValueLayout.JAVA_LONG_UNALIGNED;
      case FLOAT -> ValueLayout.JAVA_FLOAT_UNALIGNED;
      case DOUBLE -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
    };
  }
}
