package mpi;

import static mpi.Ranks.assertRefused;
import static mpi.Ranks.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DatatypeTest {
  private static final Datatype GAPPED = Datatype.Vector(2, 1, 2, MPI.INT);

  @Test
  void eachConstructorSelectsItsElementsInBothDirections() {
    Ranks.run(
        1,
        (world, _) -> {
          assertSelects(world, Datatype.Contiguous(3, MPI.INT), 2, 0, 1, 2, 3, 4, 5);
          assertSelects(world, Datatype.Vector(3, 2, 4, MPI.INT), 1, 0, 1, 4, 5, 8, 9);
          assertSelects(world, GAPPED, 2, 0, 2, 3, 5);
          assertSelects(world, Datatype.Vector(2, 1, 2, GAPPED), 1, 0, 2, 6, 8);
          assertSelects(world, Datatype.Hvector(2, 1, 1, GAPPED), 1, 0, 2, 1, 3);
          assertSelects(world, Datatype.Vector(3, 1, -2, MPI.INT), 1, 0, -2, -4);
          assertSelects(
              world, Datatype.Indexed(ints(1, 0, 2), ints(3, 9, 0), MPI.INT2), 1, 6, 7, 0, 1, 2, 3);
          assertSelects(world, Datatype.Hindexed(ints(2), ints(3), MPI.INT), 2, 3, 4, 5, 6);
          assertSelects(
              world,
              Datatype.Struct(
                  ints(1, 1),
                  ints(0, 1),
                  new Datatype[] {Datatype.Vector(2, 1, 4, MPI.INT), MPI.UB}),
              3,
              0,
              4,
              1,
              5,
              2,
              6);
        });
  }

  @Test
  void markersPrevailOverTheBoundsOfData() {
    Datatype marked =
        Datatype.Struct(ints(1, 2, 1), ints(-3, 0, 4), new Datatype[] {MPI.LB, GAPPED, MPI.UB});
    marked.Commit();
    assertThat(ints(marked.Lb(), marked.Ub(), marked.Extent(), marked.Size()))
        .containsExactly(-3, 4, 7, 4);
    Datatype twice = Datatype.Contiguous(2, marked);
    assertThat(ints(twice.Lb(), twice.Ub(), twice.Size())).containsExactly(-3, 11, 8);
  }

  @Test
  void aShortMessageFillsTheFirstElementsAndHasNoCount() {
    Ranks.run(
        1,
        (world, _) -> {
          var into = new boolean[] {false, false, true, false, false, true};
          Datatype type = Datatype.Vector(2, 1, 2, MPI.BOOLEAN);
          Status status =
              world.Sendrecv(
                  new boolean[] {true, false, true},
                  0,
                  3,
                  MPI.BOOLEAN,
                  0,
                  0,
                  into,
                  0,
                  2,
                  type,
                  0,
                  0);
          assertThat(into).containsExactly(true, false, false, true, false, true);
          assertThat(ints(status.Get_count(type), status.Get_elements(type)))
              .containsExactly(MPI.UNDEFINED, 3);
        });
  }

  @Test
  void ofAnElementThatIsReceivedTwiceTheLastValueStays() {
    Ranks.run(
        1,
        (world, _) -> {
          var into = new int[3];
          world.Sendrecv(
              ints(1, 2, 3, 4),
              0,
              4,
              MPI.INT,
              0,
              0,
              into,
              0,
              1,
              Datatype.Vector(2, 2, 1, MPI.INT),
              0,
              0);
          assertThat(into).containsExactly(1, 3, 4);
        });
  }

  @Test
  void packedItemsOfMixedTypesComeBack() {
    Ranks.run(
        1,
        (world, _) -> {
          var packed = new byte[500];
          int end = world.Pack(new boolean[] {true}, 0, 1, MPI.BOOLEAN, packed, 0);
          end = world.Pack(ints(1, 2, 3), 0, 1, GAPPED, packed, end);
          assertThat(end).isEqualTo(1 + world.Pack_size(1, GAPPED)).isEqualTo(9);
          end = world.Pack(new String[] {"a", "b"}, 0, 2, MPI.OBJECT, packed, end);
          var came = new byte[500];
          assertThat(
                  world.Sendrecv(packed, 0, end, MPI.PACKED, 0, 0, came, 0, 500, MPI.PACKED, 0, 0)
                      .Get_count(MPI.PACKED))
              .isEqualTo(end);
          var flag = new boolean[1];
          var numbers = new int[2];
          var words = new String[2];
          int at = world.Unpack(came, 0, flag, 0, 1, MPI.BOOLEAN);
          at = world.Unpack(came, at, numbers, 0, 2, MPI.INT);
          at = world.Unpack(came, at, words, 0, 1, MPI.OBJECT);
          assertThat(world.Unpack(came, at, words, 1, 1, MPI.OBJECT)).isEqualTo(end);
          assertThat(flag).containsExactly(true);
          assertThat(numbers).containsExactly(1, 3);
          assertThat(words).containsExactly("a", "b");
          assertRefused(
              () -> world.Pack(numbers, 0, 2, MPI.INT, packed, 495),
              "outside a packing buffer of 500");
          assertRefused(() -> world.Pack_size(1, MPI.OBJECT), "depends on the objects");
        });
  }

  @Test
  void impossibleTypesAreRefused() {
    assertRefused(
        () -> Datatype.Struct(ints(1, 1), ints(0, 1), new Datatype[] {MPI.INT, MPI.LONG}),
        "cannot mix INT and LONG");
    assertRefused(() -> Datatype.Contiguous(-1, MPI.INT), "is -1");
    assertRefused(() -> Datatype.Indexed(ints(1, 1), ints(0), MPI.INT), "displacements has 1");
    assertRefused(() -> Datatype.Vector(3, 1, Integer.MAX_VALUE, MPI.INT), "no array has");
  }

  private static void assertSelects(Comm world, Datatype type, int count, int... elements) {
    int offset = 5;
    int[] places = Arrays.stream(elements).map(element -> offset + element).toArray();
    var selected = new int[places.length];
    world.Sendrecv(
        IntStream.range(0, 20).toArray(),
        offset,
        count,
        type,
        0,
        0,
        selected,
        0,
        selected.length,
        MPI.INT,
        0,
        0);
    assertThat(selected).isEqualTo(places);
    var spread = new int[20];
    world.Sendrecv(places, 0, places.length, MPI.INT, 0, 0, spread, offset, count, type, 0, 0);
    assertThat(spread)
        .isEqualTo(
            IntStream.range(0, 20)
                .map(i -> Arrays.stream(places).anyMatch(place -> place == i) ? i : 0)
                .toArray());
  }
}
