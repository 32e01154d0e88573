package io.parley.internal.reduce;

import io.parley.internal.layout.ElementType;
import java.lang.reflect.Array;
import java.util.function.BinaryOperator;

/** An operator on one element type. */
public sealed interface Reduction {
  ElementType type();

  /** How many values form one operand. */
  int width();

  boolean isCommutative();

  /** Sets each operand of {@code right} to {@code left op right}, for so many values. */
  void apply(Strip left, Strip right, int values);

  /** The type of the strips that {@link #apply} takes. */
  default ElementType workingType() {
    return type();
  }

  /** The size of an operand. */
  default int unitBytes() {
    return width() * type().bytes();
  }

  /** One of Parley's operators. */
  record BuiltIn(Operator operator, ElementType type) implements Reduction {
    @Override
    public int width() {
      return operator.hasLocation() ? 2 : 1;
    }

    @Override
    public boolean isCommutative() {
      return true;
    }

    /** Types for which an operator gives the same bits share one loop. */
    @Override
    public ElementType workingType() {
      return switch (operator) {
        case AND, OR, XOR -> ElementType.BYTE;
        case SUM, PRODUCT -> type == ElementType.CHAR ? ElementType.SHORT : type;
        default -> type;
      };
    }

    @Override
    public void apply(Strip left, Strip right, int values) {
      if (operator.hasLocation()) {
        Extremes.apply(operator == Operator.MAX_LOCATION, left.array(), right.array(), values);
      } else {
        Kernels.apply(operator, left.array(), right.array(), values);
      }
    }
  }

  /** A user's function of two arrays, each one operand long. */
  record Custom(
      String name,
      ElementType type,
      int width,
      boolean isCommutative,
      BinaryOperator<Object> function)
      implements Reduction {
    private static final ScopedValue<String> RUNNING = ScopedValue.newInstance();

    /** An operator runs in the middle of a frame, where the endpoint cannot take a call. */
    public static void refuseCallFromOperator() {
      if (RUNNING.isBound()) {
        throw new IllegalStateException("the operator " + RUNNING.get() + " must not call Parley");
      }
    }

    @Override
    public void apply(Strip left, Strip right, int values) {
      ScopedValue.where(RUNNING, name).run(() -> applyToEach(left, right, values));
    }

    private void applyToEach(Strip left, Strip right, int values) {
      Object first = Strip.of(type, width).array();
      Object second = Strip.of(type, width).array();
      for (int at = 0; at < values; at += width) {
        System.arraycopy(left.array(), at, first, 0, width);
        System.arraycopy(right.array(), at, second, 0, width);
        Object result = function.apply(first, second);
        if (result == null || Array.getLength(result) != width) {
          throw new IllegalArgumentException(
              name + " must return an array of " + width + " values");
        }
        System.arraycopy(result, 0, right.array(), at, width);
      }
    }
  }
}
