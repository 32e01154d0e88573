package io.parley.collectives;

import io.parley.Op;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** An operator, and the same written naively. */
enum Rule {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  AND,
  OR,
  XOR,
  MIN_LOCATION,
  MAX_LOCATION,
  /** Composes maps x → ax + b, which does not commute. */
  AFFINE,
  /** Multiplies unitriangular matrices: it does not commute, and its width is no power of two. */
  TRIANGULAR,
  /** A user's operator that commutes. */
  MODULAR;

  private static final int PRIME = 61;

  int width() {
    return switch (this) {
      case MIN_LOCATION, MAX_LOCATION, AFFINE -> 2;
      case TRIANGULAR -> 3;
      case MODULAR -> 5;
      default -> 1;
    };
  }

  boolean takes(Type type) {
    return !type.isFloating() || (this != AND && this != OR && this != XOR);
  }

  Op op(Type type) {
    return switch (this) {
      case SUM -> Op.SUM;
      case PRODUCT -> Op.PRODUCT;
      case MIN -> Op.MIN;
      case MAX -> Op.MAX;
      case AND -> Op.AND;
      case OR -> Op.OR;
      case XOR -> Op.XOR;
      case MIN_LOCATION -> Op.MIN_LOCATION;
      case MAX_LOCATION -> Op.MAX_LOCATION;
      case AFFINE, TRIANGULAR, MODULAR -> custom(type, type.layout().carrier().arrayType());
    };
  }

  /** Keeps floating-point results exact, and makes ties common. */
  long draw(Type type, SplittableRandom random) {
    return switch (this) {
      case AFFINE, TRIANGULAR, MODULAR -> random.nextInt(1, PRIME);
      case MIN_LOCATION, MAX_LOCATION -> type.narrow(random.nextInt(-2, 3));
      default -> type.isFloating() ? random.nextInt(-5, 6) : type.narrow(random.nextLong());
    };
  }

  long[] combine(Type type, long[] left, long[] right) {
    var result = new long[left.length];
    for (int at = 0; at < result.length; at += width()) {
      long[] element =
          apply(
              Arrays.copyOfRange(left, at, at + width()),
              Arrays.copyOfRange(right, at, at + width()));
      for (int i = 0; i < element.length; i++) {
        result[at + i] = type.narrow(element[i]);
      }
    }
    return result;
  }

  private long[] apply(long[] a, long[] b) {
    return switch (this) {
      case SUM -> new long[] {a[0] + b[0]};
      case PRODUCT -> new long[] {a[0] * b[0]};
      case MIN -> a[0] < b[0] ? a : b;
      case MAX -> a[0] > b[0] ? a : b;
      case AND -> new long[] {a[0] & b[0]};
      case OR -> new long[] {a[0] | b[0]};
      case XOR -> new long[] {a[0] ^ b[0]};
      case MIN_LOCATION -> a[0] < b[0] || (a[0] == b[0] && a[1] < b[1]) ? a : b;
      case MAX_LOCATION -> a[0] > b[0] || (a[0] == b[0] && a[1] < b[1]) ? a : b;
      case AFFINE -> new long[] {a[0] * b[0] % PRIME, (a[0] * b[1] + a[1]) % PRIME};
      case TRIANGULAR ->
          new long[] {
            (a[0] + b[0]) % PRIME, (a[1] + b[1]) % PRIME, (a[2] + b[2] + a[0] * b[1]) % PRIME
          };
      case MODULAR -> IntStream.range(0, a.length).mapToLong(i -> (a[i] + b[i]) % PRIME).toArray();
    };
  }

  private <A> Op custom(Type type, Class<A> arrayType) {
    return Op.of(
        name(),
        arrayType,
        width(),
        this == MODULAR,
        (a, b) -> {
          type.write(apply(type.read(type.wrap(a)), type.read(type.wrap(b))), type.wrap(a));
          return a;
        });
  }
}
