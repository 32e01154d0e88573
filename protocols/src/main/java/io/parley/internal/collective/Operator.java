package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;

/** The built-in operators, with Java's arithmetic. */
public enum Operator {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  AND,
  OR,
  XOR;

  public boolean appliesTo(ElementType type) {
    return !(this == AND || this == OR || this == XOR)
        || !(type == ElementType.FLOAT || type == ElementType.DOUBLE);
  }
}
