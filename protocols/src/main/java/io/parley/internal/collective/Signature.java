package io.parley.internal.collective;

import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Operator;
import io.parley.internal.reduce.Reduction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rank called, as it rides in each envelope.
 *
 * <pre>
 * call   bits 0-4 kind, 5 long algorithm, 6-8 element type, 9-15 operator, 16-31 root
 * size   bits 0-47 as {@link Kind.Size} says, 48-63 more of a user's operator's hash
 * </pre>
 */
record Signature(int call, long size) {
  private static final int KIND = 0x1f;
  private static final int LONG_ALGORITHM = 1 << 5;
  private static final int TYPE_AT = 6;
  private static final int TYPE = 7 << TYPE_AT;
  private static final int OPERATOR_AT = 9;
  private static final int OPERATOR = 0x7f << OPERATOR_AT;
  private static final int ROOT_AT = 16;
  private static final int CUSTOM = 0x40;
  private static final long BYTES = (1L << 48) - 1;

  static Signature of(
      Kind kind,
      boolean longAlgorithm,
      int root,
      ElementType type,
      long bytes,
      @Nullable Reduction reduction) {
    int hash =
        reduction instanceof Reduction.Custom custom
            ? (31 * (31 * custom.name().hashCode() + custom.width())
                    + Boolean.hashCode(custom.isCommutative()))
                * 0x9E3779B9
            : 0;
    int operator =
        switch (reduction) {
          case null -> 0;
          case Reduction.BuiltIn builtIn -> builtIn.operator().code();
          case Reduction.Custom _ -> CUSTOM | ((hash >>> 10) & (CUSTOM - 1));
        };
    // An empty buffer has no type to speak of.
    int typeCode = bytes == 0 && kind.size == Kind.Size.SAME ? 0 : type.code();
    return new Signature(
        kind.code
            | (longAlgorithm ? LONG_ALGORITHM : 0)
            | typeCode << TYPE_AT
            | operator << OPERATOR_AT
            | root << ROOT_AT,
        (bytes & BYTES) | (long) (hash >>> 16) << 48);
  }

  static long digest(List<Layout> blocks) {
    long digest = 0;
    for (Layout block : blocks) {
      digest = Group.mix(digest, block.bytes());
    }
    return digest;
  }

  Signature withBytes(long bytes) {
    return new Signature(call, (size & ~BYTES) | bytes);
  }

  /** Whether both can belong to one collective, whichever pairs of ranks they are between. */
  boolean fits(Signature other) {
    if (call == other.call && size == other.size) {
      return true;
    }
    Kind kind = Kind.ofCode(call & KIND);
    return agrees(other) || (kind != null && kind.size == Kind.Size.BY_PAIR && sameCall(other));
  }

  /** Whether both can be the two ends of one message. */
  boolean agrees(Signature other) {
    return sameCall(other) && size == other.size;
  }

  /** As in "rank 0 called reduce of 8 doubles with SUM and root 2, but rank 1 called barrier". */
  static String contrast(int rank, Signature called, int otherRank, Signature other) {
    String first = called.toString();
    String second = other.toString();
    if (first.equals(second)) {
      second +=
          ((called.call ^ other.call) & LONG_ALGORITHM) != 0
              ? " under another setting of parley.collectives"
              : ", not the same one";
    }
    return "rank " + rank + " called " + first + ", but rank " + otherRank + " called " + second;
  }

  @Override
  public String toString() {
    Kind kind = Kind.ofCode(call & KIND);
    ElementType type = ElementType.ofCode((call & TYPE) >> TYPE_AT);
    if (kind == null || type == null) {
      return "an unknown collective";
    }
    var text = new StringBuilder(kind.label);
    text.append(
        switch (kind.size) {
          case NONE -> "";
          case SAME -> " of " + type.describe(size & BYTES);
          case BY_PAIR ->
              " by a list"
                  + ((size & BYTES) == BYTES
                      ? ""
                      : " with " + type.describe(size & BYTES) + " between the two");
          case DIGEST ->
              " of %s by a list of counts (digest %x)".formatted(type.plural(), size & BYTES);
        });
    int operator = (call & OPERATOR) >> OPERATOR_AT;
    if (operator != 0) {
      text.append(" with ")
          .append(operator >= CUSTOM ? "a user's operator" : Operator.ofCode(operator));
    }
    return kind.hasRoot() ? text + " at root " + (call >>> ROOT_AT) : text.toString();
  }

  /** Bytes match any type, except where an operator reads them. */
  private boolean sameCall(Signature other) {
    boolean anyBytes = (call & TYPE) == 0 || (other.call & TYPE) == 0;
    int ignored = anyBytes && (call & OPERATOR) == 0 ? TYPE : 0;
    return ((call ^ other.call) & ~ignored) == 0;
  }
}
