package io.parley.internal.layout;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a buffer holds. */
public enum ElementType {
  BYTE(0, 1, byte.class),
  SHORT(1, 2, short.class),
  CHAR(2, 2, char.class),
  INT(3, 4, int.class),
  LONG(4, 8, long.class),
  FLOAT(5, 4, float.class),
  DOUBLE(6, 8, double.class);

  private static final ElementType[] BY_CODE = values();

  /** The Java type of an element. */
  public final Class<?> carrier;

  private final int code;
  private final int bytes;

  ElementType(int code, int bytes, Class<?> carrier) {
    this.carrier = carrier;
    this.code = code;
    this.bytes = bytes;
  }

  public static @Nullable ElementType ofCode(int code) {
    return code >= 0 && code < BY_CODE.length ? BY_CODE[code] : null;
  }

  /** Empty for anything but a primitive number. */
  public static Optional<ElementType> of(@Nullable Class<?> carrier) {
    return Arrays.stream(BY_CODE).filter(type -> type.carrier == carrier).findFirst();
  }

  /** This type's number on the wire. */
  public int code() {
    return code;
  }

  public int bytes() {
    return bytes;
  }

  /** How many whole elements fit in so many bytes. */
  public long count(long totalBytes) {
    return totalBytes >> Integer.numberOfTrailingZeros(bytes);
  }

  /** Bytes match anything. */
  public boolean matches(ElementType other) {
    return this == other || this == BYTE || other == BYTE;
  }

  /** As in "doubles". */
  public String plural() {
    return name().toLowerCase(Locale.ROOT) + "s";
  }

  /** As in "12 doubles". */
  public String describe(long totalBytes) {
    long count = count(totalBytes);
    return count + " " + name().toLowerCase(Locale.ROOT) + (count == 1 ? "" : "s");
  }
}
