package io.parley.internal.reduce;

import io.parley.internal.layout.ElementType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The built-in operators, with Java's arithmetic. */
public enum Operator {
  SUM(1),
  PRODUCT(2),
  MIN(3),
  MAX(4),
  AND(5),
  OR(6),
  XOR(7),
  MIN_LOCATION(8),
  MAX_LOCATION(9);

  private final int code;

  Operator(int code) {
    this.code = code;
  }

  public static @Nullable Operator ofCode(int code) {
    return Arrays.stream(values()).filter(known -> known.code == code).findFirst().orElse(null);
  }

  /** This operator's number on the wire. */
  public int code() {
    return code;
  }

  public boolean appliesTo(ElementType type) {
    return !isBitwise() || !(type == ElementType.FLOAT || type == ElementType.DOUBLE);
  }

  public boolean isBitwise() {
    return this == AND || this == OR || this == XOR;
  }

  boolean hasLocation() {
    return this == MIN_LOCATION || this == MAX_LOCATION;
  }
}
