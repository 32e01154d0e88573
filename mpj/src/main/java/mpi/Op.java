package mpi;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** How a reduction combines items. */
public class Op {
  /** Null for a predefined one. */
  final @Nullable User_function function;

  private final String name;
  private final io.parley.@Nullable Op predefined;
  private final Operands operands;

  /** What a predefined operator takes. */
  enum Operands {
    NUMBERS("numbers"),
    INTEGERS("integers"),
    BOOLEANS("MPI.BOOLEAN"),
    PAIRS("pairs such as MPI.INT2");

    private final String description;

    Operands(String description) {
      this.description = description;
    }

    boolean include(Datatype type) {
      return switch (type.element) {
        case OBJECT -> false;
        case NONE -> true;
        case BOOLEAN -> this == BOOLEANS;
        default ->
            switch (this) {
              case NUMBERS -> true;
              case INTEGERS -> type.element != Element.FLOAT && type.element != Element.DOUBLE;
              case BOOLEANS -> false;
              case PAIRS -> type.Size() % 2 == 0;
            };
      };
    }
  }

  /**
   * The function must be associative. Lower ranks are always on its left, whether it commutes or
   * not.
   */
  public Op(User_function function, boolean commute) {
    this.function = requireNonNull(function, "function");
    this.name = function.getClass().getName();
    this.predefined = null;
    this.operands = Operands.NUMBERS;
  }

  Op(String name, io.parley.Op predefined, Operands operands) {
    this.function = null;
    this.name = name;
    this.predefined = predefined;
    this.operands = operands;
  }

  io.parley.Op predefinedFor(Datatype type) {
    if (!operands.include(type)) {
      throw new MPIException(
          "MPI.%s takes %s, not MPI.%s; make an Op of your own"
              .formatted(name, operands.description, type.element));
    }
    return requireNonNull(predefined);
  }
}
