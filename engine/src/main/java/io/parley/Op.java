package io.parley;

import io.parley.internal.collective.Operator;
import io.parley.internal.collective.Reducer;

/** How a reduction combines elements. The built-in operators use Java's arithmetic. */
public final class Op {
  public static final Op SUM = new Op(Operator.SUM);
  public static final Op PRODUCT = new Op(Operator.PRODUCT);
  public static final Op MIN = new Op(Operator.MIN);
  public static final Op MAX = new Op(Operator.MAX);

  /** Bitwise, as are {@link #OR} and {@link #XOR}; not for floats or doubles. */
  public static final Op AND = new Op(Operator.AND);

  public static final Op OR = new Op(Operator.OR);
  public static final Op XOR = new Op(Operator.XOR);

  private final Operator operator;

  private Op(Operator operator) {
    this.operator = operator;
  }

  @Override
  public String toString() {
    return operator.name();
  }

  Reducer reducerFor(Buffer data) {
    if (!operator.appliesTo(data.type)) {
      throw new IllegalArgumentException(this + " is bitwise, and the buffer holds " + data);
    }
    return new Reducer(operator, data.type);
  }
}
