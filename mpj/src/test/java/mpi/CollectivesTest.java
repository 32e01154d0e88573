package mpi;

import static mpi.Ranks.assertRefused;
import static mpi.Ranks.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class CollectivesTest {
  /** Does not commute, and changes its operands' objects. */
  private static final Op JOIN =
      new Op(
          new User_function() {
            @Override
            public void Call(
                Object in, int inOffset, Object inout, int inoutOffset, int count, Datatype type) {
              for (int i = 0; i < count; i++) {
                ((StringBuilder[]) inout)
                    [inoutOffset + i].insert(0, ((StringBuilder[]) in)[inOffset + i]);
              }
            }
          },
          false);

  /** The same numbers as ints or as objects, which take different paths. */
  private record Kind(boolean objects) {
    Datatype type() {
      return objects ? MPI.OBJECT : MPI.INT;
    }

    Object of(int... values) {
      return objects ? Arrays.stream(values).boxed().toArray(Integer[]::new) : values;
    }

    Object zeros(int count) {
      return of(new int[count]);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void equalBlocksReachTheirRanks(boolean objects) {
    var kind = new Kind(objects);
    Datatype type = kind.type();
    Ranks.run(
        3,
        (world, rank) -> {
          Object one = kind.of(9, rank);
          world.Bcast(one, 1, 1, type, 2);
          assertThat(one).isEqualTo(kind.of(9, 2));
          Object all = kind.zeros(4);
          world.Gather(kind.of(rank + 1), 0, 1, type, rank == 1 ? all : null, 1, 1, type, 1);
          assertThat(all).isEqualTo(rank == 1 ? kind.of(0, 1, 2, 3) : kind.zeros(4));
          world.Scatter(all, 1, 1, type, all, 0, 1, type, 1);
          assertThat(all).isEqualTo(rank == 1 ? kind.of(2, 1, 2, 3) : kind.of(rank + 1, 0, 0, 0));
          world.Allgather(all, 0, 1, type, all, 0, 1, type);
          assertThat(all).isEqualTo(kind.of(1, 2, 3, rank == 1 ? 3 : 0));
          Object column = kind.zeros(3);
          world.Alltoall(
              kind.of(10 * rank, 10 * rank + 1, 10 * rank + 2), 0, 1, type, column, 0, 1, type);
          assertThat(column).isEqualTo(kind.of(rank, 10 + rank, 20 + rank));
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void unequalBlocksReachTheirPlaces(boolean objects) {
    var kind = new Kind(objects);
    Datatype type = kind.type();
    int[] counts = {0, 1, 2};
    int[] places = {4, 3, 0};
    Ranks.run(
        3,
        (world, rank) -> {
          Object all = kind.zeros(4);
          world.Gatherv(kind.of(rank, 7), 0, rank, type, all, 0, counts, places, type, 0);
          assertThat(all).isEqualTo(rank == 0 ? kind.of(2, 7, 0, 1) : kind.zeros(4));
          Object own = kind.zeros(rank);
          world.Scatterv(all, 0, rank == 0 ? counts : null, places, type, own, 0, rank, type, 0);
          assertThat(own).isEqualTo(kind.of(Arrays.copyOf(ints(rank, 7), rank)));
          world.Allgatherv(own, 0, rank, type, all, 0, counts, places, type);
          assertThat(all).isEqualTo(kind.of(2, 7, 0, 1));
          Object each = kind.zeros(3 * rank);
          world.Alltoallv(
              kind.of(rank, 8, 0, rank),
              0,
              counts,
              places,
              type,
              each,
              0,
              ints(rank, rank, rank),
              ints(0, rank, 2 * rank),
              type);
          assertThat(each)
              .isEqualTo(List.of(kind.of(), kind.of(0, 1, 2), kind.of(0, 8, 1, 8, 2, 8)).get(rank));
        });
  }

  @Test
  void predefinedOperatorsCombine() {
    Ranks.run(
        3,
        (world, rank) -> {
          var result = new int[1];
          Op[] ops = {MPI.MAX, MPI.MIN, MPI.SUM, MPI.PROD, MPI.BAND, MPI.BOR, MPI.BXOR};
          assertThat(
                  Arrays.stream(ops)
                      .map(
                          op -> {
                            world.Allreduce(ints(rank + 5), 0, result, 0, 1, MPI.INT, op);
                            return result[0];
                          }))
              .containsExactly(7, 5, 18, 210, 4, 7, 4);
          assertThat(
                  Stream.of(MPI.LAND, MPI.LOR, MPI.LXOR)
                      .map(
                          op -> {
                            boolean[] flags = {rank > 0, true};
                            world.Allreduce(flags, 0, flags, 0, 2, MPI.BOOLEAN, op);
                            return List.of(flags[0], flags[1]);
                          }))
              .containsExactly(List.of(false, true), List.of(true, true), List.of(false, true));
          var pair = new double[2];
          world.Allreduce(new double[] {rank % 2, rank}, 0, pair, 0, 1, MPI.DOUBLE2, MPI.MAXLOC);
          assertThat(pair).containsExactly(1, 1);
          world.Allreduce(new double[] {rank % 2, rank}, 0, pair, 0, 1, MPI.DOUBLE2, MPI.MINLOC);
          assertThat(pair).containsExactly(0, 0);
          world.Scan(ints(rank + 1), 0, result, 0, 1, MPI.INT, MPI.SUM);
          assertThat(result).containsExactly(ints(1, 3, 6)[rank]);
          world.Reduce_scatter(ints(1, 2, 3), 0, result, 0, ints(1, 1, 1), MPI.INT, MPI.SUM);
          assertThat(result).containsExactly(3 * (rank + 1));
          world.Reduce(ints(4), 0, rank == 2 ? result : null, 0, 1, MPI.INT, MPI.SUM, 2);
          assertThat(result).containsExactly(ints(3, 6, 12)[rank]);
          assertRefused(
              () -> world.Allreduce(new String[1], 0, new String[1], 0, 1, MPI.OBJECT, MPI.SUM),
              "MPI.SUM takes numbers, not MPI.OBJECT");
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void aProgramsOperatorKeepsRankOrderAndSparesItsInput(int size) {
    String joined = "01234".substring(0, size);
    Ranks.run(
        size,
        (world, rank) -> {
          StringBuilder[] data =
              Stream.generate(() -> new StringBuilder().append(rank))
                  .limit(size)
                  .toArray(StringBuilder[]::new);
          var results = new StringBuilder[4];
          world.Reduce(data, 0, results, 0, 1, MPI.OBJECT, JOIN, size - 1);
          world.Allreduce(data, 0, results, 1, 1, MPI.OBJECT, JOIN);
          world.Scan(data, 0, results, 2, 1, MPI.OBJECT, JOIN);
          world.Reduce_scatter(data, 0, results, 3, ints(1, 1, 1, 1, 1), MPI.OBJECT, JOIN);
          assertThat(results)
              .extracting(String::valueOf)
              .containsExactly(
                  rank == size - 1 ? joined : "null",
                  joined,
                  joined.substring(0, rank + 1),
                  joined);
          assertThat(data).extracting(String::valueOf).containsOnly("" + rank);
        });
  }

  @Test
  void aProgramsOperatorSeesTheLayoutOfItsDatatype() {
    var secondOfEach =
        new Op(
            new User_function() {
              @Override
              public void Call(
                  Object in,
                  int inOffset,
                  Object inout,
                  int inoutOffset,
                  int count,
                  Datatype type) {
                for (int i = 0; i < count; i++) {
                  ((int[]) inout)[inoutOffset + 2 * i + 1] += ((int[]) in)[inOffset + 2 * i + 1];
                }
              }
            },
            true);
    Datatype second = Datatype.Struct(ints(1, 1), ints(0, 1), new Datatype[] {MPI.LB, MPI.INT});
    Ranks.run(
        3,
        (world, rank) -> {
          int[] into = {-1, -1, -1, -1};
          world.Allreduce(ints(9, rank, 9, 2), 0, into, 0, 2, second, secondOfEach);
          assertThat(into).containsExactly(-1, 3, -1, 6);
        });
  }
}
