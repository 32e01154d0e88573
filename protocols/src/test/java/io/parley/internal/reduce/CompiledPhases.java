package io.parley.internal.reduce;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/**
 * Copies and reduces in phases, each with its own kinds of memory, element type, length and number
 * of repeats. The seed thereby decides what the JIT has seen when it compiles each method. Results
 * are checked through byte arrays, by none of the code under test.
 */
final class CompiledPhases {
  private static final int BYTES = 8192;
  private static final int ROUNDS = 12;
  private static final int[] COUNTS = {1, 1, 2, 4, 5, 7, 7, 15, 17, 255};
  private static final byte[] BLANK = new byte[BYTES];

  private final Random random;
  private final List<MemorySegment> sources = new ArrayList<>();
  private final List<MemorySegment> targets = new ArrayList<>();
  private final List<ElementType> types = new ArrayList<>(List.of(ElementType.values()));
  private final Workbench workbench = new Workbench();
  private final byte[] seen = new byte[BYTES];

  private CompiledPhases(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    sources.add(Arena.ofShared().allocate(BYTES));
    targets.add(Arena.ofAuto().allocate(BYTES));
    Collections.shuffle(types, random);
    types.subList(2 + random.nextInt(2), types.size()).clear();
    for (ElementType type : types) {
      sources.add(Strip.of(type, BYTES / type.bytes()).memory());
      targets.add(Strip.of(type, BYTES / type.bytes()).memory());
    }
  }

  /**
   * Like most programs, a seed has one usual message, and others now and then. Each of those makes
   * the JIT compile the usual one's path again, for more kinds of memory.
   */
  public static void main(String[] arguments) {
    var phases = new CompiledPhases(Long.parseLong(arguments[0]));
    for (int round = 0; round < ROUNDS; round++) {
      phases.receiveUsual();
      phases.runAny(1 << phases.random.nextInt(round < ROUNDS / 2 ? 10 : 15));
    }
  }

  /** Just under 64 bytes, which is the longest that is copied word by word. */
  private void receiveUsual() {
    int bytes = 56 + 4 * random.nextInt(2);
    copyBlocks(sources.getFirst(), targets.get(1), 1, bytes, false, 1 << (12 + random.nextInt(3)));
  }

  private void runAny(int most) {
    MemorySegment from = random.nextBoolean() ? sources.getFirst() : anyOf(sources);
    MemorySegment to = anyOf(targets);
    ElementType type = anyOf(types);
    int count = COUNTS[random.nextInt(COUNTS.length)];
    int repeats = count > 100 ? 1 + most / 16 : most;
    boolean packing = random.nextBoolean();
    switch (random.nextInt(4)) {
      case 0 -> copyBlocks(from, to, count, type.bytes() << random.nextInt(2), packing, repeats);
      case 1 -> reduce(from, to, type, 2 * count, repeats);
      default -> copyBlocks(from, to, 1, count * type.bytes(), packing, repeats);
    }
  }

  private void copyBlocks(
      MemorySegment from, MemorySegment to, int blocks, int block, boolean packing, int repeats) {
    int bytes = blocks * block;
    var expected = new byte[Math.min(BYTES, 2 * bytes + 8)];
    var data = new byte[expected.length];
    random.nextBytes(data);
    for (int i = 0; i < bytes; i++) {
      int spread = i / block * 2 * block + i % block;
      expected[packing ? i : spread] = data[packing ? spread : i];
    }
    MemorySegment.copy(data, 0, from, JAVA_BYTE, 0, data.length);
    Layout layout = Layout.of(packing ? from : to).strided(0, blocks, block, 2L * block);
    for (int i = 0; i < repeats; i++) {
      MemorySegment.copy(BLANK, 0, to, JAVA_BYTE, 0, expected.length);
      if (packing) {
        layout.pack(0, bytes, to, 0);
      } else {
        layout.unpack(0, bytes, from, 0);
      }
      check("a copy", from, to, expected);
    }
  }

  private void reduce(
      MemorySegment from, MemorySegment to, ElementType type, int count, int repeats) {
    Operator operator = anyOf(List.of(Operator.SUM, Operator.MAX, Operator.MAX_LOCATION));
    double[] left = random.ints(count, 0, 50).asDoubleStream().toArray();
    double[] right = random.ints(count, 0, 50).asDoubleStream().toArray();
    var results = new double[count];
    for (int i = 0; i < count; i++) {
      int pair = i & -2;
      boolean leftWins =
          left[pair] == right[pair] ? left[pair + 1] < right[pair + 1] : left[pair] > right[pair];
      results[i] =
          switch (operator) {
            case SUM -> left[i] + right[i];
            case MAX -> Math.max(left[i], right[i]);
            default -> leftWins ? left[i] : right[i];
          };
    }
    boolean isFloating = type == ElementType.FLOAT || type == ElementType.DOUBLE;
    if (isFloating && operator != Operator.MAX_LOCATION && left[0] < 25) {
      left[count / 2] = Double.longBitsToDouble(0xfff8000000000000L);
      right[count / 2] = Double.longBitsToDouble(0x7ffc000000000000L);
      results[count / 2] = Double.NaN;
    }
    byte[] own = encode(right, type);
    byte[] expected = encode(results, type);
    MemorySegment.copy(encode(left, type), 0, from, JAVA_BYTE, 0, own.length);
    Layout layout = Layout.of(to).slice(0, own.length);
    var combiner =
        new Combiner(workbench, new Reduction.BuiltIn(operator, type), layout, layout, true);
    for (int i = 0; i < repeats; i++) {
      MemorySegment.copy(own, 0, to, JAVA_BYTE, 0, own.length);
      combiner.unpack(0, own.length, from, 0);
      check(operator.name(), from, to, expected);
    }
  }

  private void check(String what, MemorySegment from, MemorySegment to, byte[] expected) {
    MemorySegment.copy(to, JAVA_BYTE, 0, seen, 0, expected.length);
    if (!Arrays.equals(seen, 0, expected.length, expected, 0, expected.length)) {
      throw new AssertionError(
          "%s from %s to %s gave%n%s, not%n%s"
              .formatted(
                  what,
                  from,
                  to,
                  HexFormat.of().formatHex(seen, 0, expected.length),
                  HexFormat.of().formatHex(expected)));
    }
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static byte[] encode(double[] values, ElementType type) {
    var out = ByteBuffer.allocate(values.length * type.bytes()).order(ByteOrder.nativeOrder());
    for (double value : values) {
      switch (type) {
        case BYTE -> out.put((byte) value);
        case SHORT, CHAR -> out.putShort((short) value);
        case INT -> out.putInt((int) value);
        case LONG -> out.putLong((long) value);
        case FLOAT -> out.putFloat((float) value);
        case DOUBLE -> out.putDouble(value);
      }
    }
    return out.array();
  }
}
