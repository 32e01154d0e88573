package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.ElementType;
import io.parley.internal.reduce.Operator;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.reduce.Workbench;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a reduction combines elements. The built-in operators use Java's arithmetic. The order of
 * combining never depends on timing, so floating-point results have the same bits in every run. A
 * result that is NaN has those of {@link Double#NaN} or {@link Float#NaN}.
 *
 * <p>A {@code ByteBuffer}, or a segment without a value layout, does not say what numbers it holds.
 * It suits only the bitwise operators, and your own on {@code byte[]}.
 */
public final class Op {
  /** The sum. Integers wrap around. */
  public static final Op SUM = new Op(Operator.SUM);

  /** The product. Integers wrap around. */
  public static final Op PRODUCT = new Op(Operator.PRODUCT);

  /** The least value. */
  public static final Op MIN = new Op(Operator.MIN);

  /** The greatest value. */
  public static final Op MAX = new Op(Operator.MAX);

  /** Bitwise AND; not for floats or doubles. */
  public static final Op AND = new Op(Operator.AND);

  /** Bitwise OR; not for floats or doubles. */
  public static final Op OR = new Op(Operator.OR);

  /** Bitwise exclusive OR; not for floats or doubles. */
  public static final Op XOR = new Op(Operator.XOR);

  /**
   * For pairs of a value and its location, such as {@code {value, rank}}: the pair with the least
   * value and, among equals, the least location.
   */
  public static final Op MIN_LOCATION = new Op(Operator.MIN_LOCATION);

  /** As {@link #MIN_LOCATION}: the greatest value and, among equals, the least location. */
  public static final Op MAX_LOCATION = new Op(Operator.MAX_LOCATION);

  private final String name;

  /** Has each element type that this operator takes. */
  private final Map<ElementType, Reduction> reductions = new EnumMap<>(ElementType.class);

  private Op(Operator operator) {
    name = operator.name();
    for (ElementType type : ElementType.values()) {
      if (operator.appliesTo(type)) {
        reductions.put(type, new Reduction.BuiltIn(operator, type));
      }
    }
  }

  private Op(Reduction.Custom custom) {
    name = custom.name();
    reductions.put(custom.type(), custom);
  }

  /**
   * An operator of your own, such as the product of complex numbers:
   *
   * {@snippet :
   * Op times = Op.of("times", double[].class, 2, true,
   *     (a, b) -> new double[] {a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]});
   * }
   *
   * @param name the same on every rank; by it ranks tell whether they use one operator
   * @param arrayType a primitive array, of the buffers' element type
   * @param valuesPerElement the length of the function's arrays, up to 8 KiB
   * @param commutative if not, the first argument always comes from lower ranks than the second
   * @param function is associative. It may change and return either argument, but keep neither. It
   *     runs on whichever thread drives the rank, so it must not block or call Parley. If it
   *     throws, the collective fails.
   */
  public static <A> Op of(
      String name,
      Class<A> arrayType,
      int valuesPerElement,
      boolean commutative,
      BinaryOperator<A> function) {
    requireNonNull(name, "name");
    requireNonNull(arrayType, "arrayType");
    requireNonNull(function, "function");
    ElementType type =
        ElementType.of(arrayType.getComponentType())
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "an operator works on arrays of numbers, such as double[].class, not "
                            + arrayType.getTypeName()));
    int most = Workbench.STRIP_BYTES / type.bytes();
    if (valuesPerElement < 1 || valuesPerElement > most) {
      throw new IllegalArgumentException(
          "an element has 1 to " + most + " " + type.plural() + ", not " + valuesPerElement);
    }
    return new Op(
        new Reduction.Custom(
            name,
            type,
            valuesPerElement,
            commutative,
            (left, right) -> function.apply(arrayType.cast(left), arrayType.cast(right))));
  }

  @Override
  public String toString() {
    return name;
  }

  /** Null for a user's operator. */
  @Nullable Operator builtInFor(Buffer data) {
    return reductionOf(data) instanceof Reduction.BuiltIn builtIn ? builtIn.operator() : null;
  }

  Reduction reductionOf(Buffer data) {
    if (data.untyped && data.bytes() > 0 && !takesUntypedBytes()) {
      throw new IllegalArgumentException(
          name
              + " needs to know what numbers the buffer holds, and a ByteBuffer or a plain segment"
              + " does not say; pass"
              + " Buffer.of(bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer()),"
              + " Buffer.of(segment, JAVA_DOUBLE) or the like, with JAVA_BYTE for single bytes");
    }
    return reductionOf(data.type, data.bytes());
  }

  /** For so many bytes of this type. */
  Reduction reductionOf(ElementType type, long bytes) {
    Reduction reduction = reductions.get(type);
    if (reduction == null && bytes == 0) {
      return reductions.values().iterator().next();
    } else if (reduction == null) {
      String takes =
          reductions.size() > 1
              ? "is bitwise"
              : "takes " + reductions.keySet().iterator().next().plural();
      throw new IllegalArgumentException(
          name + " " + takes + ", and the buffer holds " + type.describe(bytes));
    } else if (reduction.width() > 1 && bytes % reduction.unitBytes() != 0) {
      throw new IllegalArgumentException(
          "%s takes elements of %s values, but a block holds %s"
              .formatted(name, reduction.width(), type.describe(bytes)));
    }
    return reduction;
  }

  /** Bitwise results are the same whatever the type, and a user's operator names its own. */
  private boolean takesUntypedBytes() {
    Reduction reduction = reductions.get(ElementType.BYTE);
    return reduction instanceof Reduction.BuiltIn builtIn
        ? builtIn.operator().isBitwise()
        : reduction != null;
  }
}
