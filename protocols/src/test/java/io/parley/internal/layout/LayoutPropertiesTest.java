package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.constraints.IntRange;

/** Random compositions of layouts behave as a plain list of byte indexes does. */
@PropertyDefaults(tries = 500)
class LayoutPropertiesTest {
  private static final int MARGIN = 3;

  @Property
  void packingAnyRangeGivesItsBytesInOrder(
      @ForAll long seed, @ForAll @IntRange(max = 4) int depth) {
    var random = new SplittableRandom(seed);
    byte[] memory = noise(random, ModelledLayout.MEMORY_BYTES);
    var model = ModelledLayout.random(memory, random, depth);
    int from = random.nextInt(model.size() + 1);
    int length = random.nextInt(model.size() - from + 1);

    byte[] flat = noise(random, length + 2 * MARGIN);
    byte[] expected = flat.clone();
    System.arraycopy(model.gather(memory), from, expected, MARGIN, length);
    model.layout.pack(from, length, MemorySegment.ofArray(flat), MARGIN);

    assertThat(flat).as("%s", model).isEqualTo(expected);
    assertThat(model.layout.toArray()).as("%s", model).isEqualTo(model.gather(memory));
  }

  @Property
  void unpackingAnyRangeWritesItsBytesAndNoOthers(
      @ForAll long seed, @ForAll @IntRange(max = 4) int depth) {
    var random = new SplittableRandom(seed);
    byte[] memory = noise(random, ModelledLayout.MEMORY_BYTES);
    var model = ModelledLayout.random(memory, random, depth);
    int from = random.nextInt(model.size() + 1);
    int length = random.nextInt(model.size() - from + 1);
    byte[] flat = noise(random, MARGIN + length);

    byte[] expected = memory.clone();
    for (int i = 0; i < length; i++) {
      expected[model.indexes[from + i]] = flat[MARGIN + i];
    }
    model.layout.unpack(from, length, MemorySegment.ofArray(flat), MARGIN);

    assertThat(memory).as("%s", model).isEqualTo(expected);
  }

  @Property
  void copyingBetweenLayoutsKeepsTheOrder(@ForAll long seed, @ForAll @IntRange(max = 4) int depth) {
    var random = new SplittableRandom(seed);
    byte[] source = noise(random, ModelledLayout.MEMORY_BYTES);
    byte[] target = noise(random, ModelledLayout.MEMORY_BYTES);
    var from = ModelledLayout.random(source, random, depth);
    var to = ModelledLayout.random(target, random, depth);
    int length = Math.min(from.size(), to.size());

    byte[] expected = target.clone();
    for (int i = 0; i < length; i++) {
      expected[to.indexes[i]] = source[from.indexes[i]];
    }
    from.layout.slice(0, length).copyTo(to.layout);

    assertThat(target).as("%s to %s", from, to).isEqualTo(expected);
  }

  @Property
  void aCursorPointsAtTheRightBytesWhateverItsSteps(
      @ForAll long seed, @ForAll @IntRange(max = 4) int depth) {
    var random = new SplittableRandom(seed);
    byte[] memory = noise(random, ModelledLayout.MEMORY_BYTES);
    var model = ModelledLayout.random(memory, random, depth);
    byte[] bytes = model.gather(memory);
    int position = random.nextInt(model.size() + 1);

    var cursor = new Cursor(model.layout, position);
    while (position < model.size()) {
      assertThat(cursor.hasRemaining()).isTrue();
      assertThat(cursor.position()).isEqualTo(position);
      assertThat(cursor.offset()).as("%s", model).isEqualTo(model.indexes[position]);
      assertThat(cursor.length()).isBetween(1L, (long) model.size() - position);
      int run = (int) cursor.length();
      assertThat(cursor.segment().toArray(JAVA_BYTE))
          .as("%s", model)
          .isEqualTo(Arrays.copyOfRange(bytes, position, position + run));

      int step =
          random.nextBoolean()
              ? run
              : Math.min(random.nextInt(2 * run + 1), model.size() - position);
      cursor.advance(step);
      position += step;
    }
    assertThat(cursor.hasRemaining()).isFalse();
    assertThat(cursor.length()).isZero();
  }

  @Property
  void sizesAgreeWithTheModel(@ForAll long seed, @ForAll @IntRange(max = 4) int depth) {
    var memory = new byte[ModelledLayout.MEMORY_BYTES];
    var model = ModelledLayout.random(memory, new SplittableRandom(seed), depth);
    assertThat(model.layout.bytes()).isEqualTo(model.size());
    assertThat(model.layout.segments())
        .as("%s", model)
        .isBetween(Math.min(1L, model.size()), (long) model.size());
  }

  @Property(tries = 5000)
  void aLayoutOverlapsItselfExactlyIfItHasAByteTwice(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int depth) {
    var memory = new byte[ModelledLayout.MEMORY_BYTES];
    var model = ModelledLayout.random(memory, new SplittableRandom(seed), depth);
    boolean shares = Arrays.stream(model.indexes).distinct().count() < model.size();
    assertThat(model.layout.overlapsItself()).as("%s", model).isEqualTo(shares);
  }

  @Property(tries = 5000)
  void twoLayoutsOverlapExactlyIfTheyShareAByte(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int depth) {
    var random = new SplittableRandom(seed);
    var memory = new byte[ModelledLayout.MEMORY_BYTES];
    var one = ModelledLayout.random(memory, random, depth);
    var other = ModelledLayout.random(memory, random, depth);
    var used = new BitSet();
    Arrays.stream(one.indexes).forEach(used::set);
    boolean shares = Arrays.stream(other.indexes).anyMatch(used::get);

    assertThat(one.layout.overlaps(other.layout)).as("%s and %s", one, other).isEqualTo(shares);
    assertThat(other.layout.overlaps(one.layout)).as("%s and %s", other, one).isEqualTo(shares);
    assertThat(one.layout.coincides(other.layout))
        .as("%s and %s", one, other)
        .isEqualTo(Arrays.equals(one.indexes, other.indexes));
  }

  @Property(tries = 5000)
  void columnsOfOneWidthOverlapExactlyIfTheyShareAByte(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var memory = MemorySegment.ofArray(new byte[ModelledLayout.MEMORY_BYTES]);
    var columns = new ArrayList<Layout>();
    var uses = new int[ModelledLayout.MEMORY_BYTES];
    for (MemorySegment view : List.of(memory, memory.asReadOnly())) {
      int first = random.nextInt(60);
      int rows = random.nextInt(1, 8);
      int bytes = random.nextInt(1, 7);
      columns.add(Layout.of(view.asSlice(first)).strided(0, rows, bytes, 12));
      for (int i = 0; i < rows * bytes; i++) {
        uses[first + i / bytes * 12 + i % bytes]++;
      }
    }
    boolean shares = Arrays.stream(uses).anyMatch(count -> count > 1);

    assertThat(columns.getFirst().overlaps(columns.getLast())).isEqualTo(shares);
    assertThat(columns.getLast().overlaps(columns.getFirst())).isEqualTo(shares);
  }

  /** No walk over these blocks would ever end. */
  @Example
  void columnsAreToldApartWithoutVisitingTheirBlocks() {
    long rows = 1L << 50;
    @SuppressWarnings("restricted") // Nothing reads it.
    Layout matrix = Layout.of(MemorySegment.NULL.reinterpret(64 * rows));
    Layout first = matrix.strided(0, rows, 8, 64);
    Layout last = matrix.strided(56, rows, 8, 64);

    assertThat(first.overlaps(last)).isFalse();
    assertThat(Layout.concat(List.of(first, last)).overlapsItself()).isFalse();
    assertThat(first.overlaps(matrix.strided(4, rows, 8, 64))).isTrue();
  }

  @Example
  void blocksThatAreApartOnlyInAnOverlappingViewAreReported() {
    Layout twice = Layout.of(new byte[8]).indexed(new long[] {0, 0}, new long[] {8, 8});
    assertThat(twice.indexed(new long[] {0, 8}, new long[] {4, 4}).overlapsItself()).isTrue();
  }

  private static byte[] noise(SplittableRandom random, int bytes) {
    var array = new byte[bytes];
    random.nextBytes(array);
    return array;
  }
}
