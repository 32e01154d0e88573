package io.parley.internal.layout;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import net.jqwik.api.Assume;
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

  /** Concatenation is exempt: its parts are not cut from one layout. */
  @Property
  void blocksThatShareBytesAreReported(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int depth) {
    var memory = new byte[ModelledLayout.MEMORY_BYTES];
    var model = ModelledLayout.random(memory, new SplittableRandom(seed), depth);
    Assume.that(!model.recipe.contains("concat"));
    boolean shares = Arrays.stream(model.indexes).distinct().count() < model.size();
    // A later cut may drop the shared bytes and still count as overlapping.
    if (shares || depth == 1) {
      assertThat(model.layout.overlapsItself()).as("%s", model).isEqualTo(shares);
    }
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
