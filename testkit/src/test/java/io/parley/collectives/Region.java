package io.parley.collectives;

import io.parley.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A buffer of some layout inside guarded memory, and what all of that memory should hold. */
final class Region {
  private static final long GUARD = 99;

  final Buffer buffer;
  private final Type type;
  private final MemorySegment memory;
  private final int[] places;
  private final long[] expected;

  /** On the heap if {@code arena} is null. */
  Region(Type type, long[] values, Arena arena, SplittableRandom random) {
    int count = values.length;
    int shape = count == 0 ? 0 : random.nextInt(4);
    this.type = type;
    expected = new long[(shape < 2 ? count : 2 * count) + 2];
    memory =
        arena == null
            ? type.wrap(Array.newInstance(type.layout().carrier(), expected.length))
            : arena.allocate(type.layout(), expected.length);
    Buffer whole = Buffer.of(memory, type.layout());
    places = new int[count];
    if (shape < 2) {
      buffer = whole.slice(1, count);
      Arrays.setAll(places, i -> i + 1);
    } else if (shape == 2) {
      int block = count % 3 == 0 ? 3 : 1;
      buffer = whole.strided(1, count / block, block, block + 1);
      Arrays.setAll(places, i -> 1 + i + i / block);
    } else {
      int cut = random.nextInt(count + 1);
      buffer = whole.indexed(new long[] {count + 1, 1}, new long[] {cut, count - cut});
      Arrays.setAll(places, i -> i < cut ? count + 1 + i : 1 + i - cut);
    }
    Arrays.fill(expected, GUARD);
    expect(values);
    type.write(expected, memory);
  }

  static long[] blank(int count) {
    var values = new long[count];
    Arrays.fill(values, GUARD);
    return values;
  }

  void expect(long[] values) {
    expect(0, values);
  }

  void expect(int first, long[] values) {
    for (int i = 0; i < values.length; i++) {
      expected[places[first + i]] = values[i];
    }
  }

  void verify(String what) {
    long[] actual = type.read(memory);
    int at = Arrays.mismatch(actual, expected);
    if (at >= 0) {
      throw new AssertionError(
          what + ": element " + at + " is " + actual[at] + ", not " + expected[at]);
    }
  }
}
