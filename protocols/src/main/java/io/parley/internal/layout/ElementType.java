package io.parley.internal.layout;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a buffer holds. */
public enum ElementType {
  BYTE(0, 1),
  SHORT(1, 2),
  CHAR(2, 2),
  INT(3, 4),
  LONG(4, 8),
  FLOAT(5, 4),
  DOUBLE(6, 8);

  private static final ElementType[] BY_CODE = values();

  private final int code;
  private final int bytes;

  ElementType(int code, int bytes) {
    this.code = code;
    this.bytes = bytes;
  }

  public static @Nullable ElementType ofCode(int code) {
    return code >= 0 && code < BY_CODE.length ? BY_CODE[code] : null;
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
