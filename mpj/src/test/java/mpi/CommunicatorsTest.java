package mpi;

import static mpi.Ranks.assertRefused;
import static mpi.Ranks.ints;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CommunicatorsTest {
  @Test
  void groupsAreOrderedSets() {
    var all = new Group(ints(0, 1, 2, 3, 4, 5), 3);
    Group odd = all.Range_incl(new int[][] {{5, 0, -2}});
    Group low = all.Excl(ints(4, 5));
    assertThat(odd.worldRanks()).containsExactly(5, 3, 1);
    assertThat(ints(odd.Size(), odd.Rank(), MPI.GROUP_EMPTY.Rank()))
        .containsExactly(3, 1, MPI.UNDEFINED);
    assertThat(all.Range_excl(new int[][] {{0, 1, 1}, {3, 6, 2}}).worldRanks())
        .containsExactly(2, 4);
    assertThat(Group.Union(odd, low).worldRanks()).containsExactly(5, 3, 1, 0, 2);
    assertThat(Group.Union(MPI.GROUP_EMPTY, low).Rank()).isEqualTo(3);
    assertThat(Group.Intersection(odd, low).worldRanks()).containsExactly(3, 1);
    assertThat(Group.Difference(low, odd).worldRanks()).containsExactly(0, 2);
    assertThat(Group.Translate_ranks(odd, ints(0, 2), low)).containsExactly(MPI.UNDEFINED, 1);
    assertThat(
            ints(
                Group.Compare(odd, all.Incl(ints(5, 3, 1))),
                Group.Compare(odd, all.Incl(ints(1, 3, 5))),
                Group.Compare(odd, low)))
        .containsExactly(MPI.IDENT, MPI.SIMILAR, MPI.UNEQUAL);
    assertRefused(() -> all.Incl(ints(1, 1)), "twice");
    assertRefused(() -> all.Excl(ints(6)), "rank is 6");
    assertRefused(() -> all.Range_incl(new int[][] {{0, 1, 0}}), "stride");
  }

  @Test
  void newCommunicatorsHaveTheirOwnRanksAndMessages() {
    Ranks.run(
        3,
        (world, rank) -> {
          var copy = (Intracomm) world.clone();
          Intracomm reversed = world.Split(0, -rank);
          assertThat(
                  ints(
                      Comm.Compare(world, world),
                      Comm.Compare(world, copy),
                      Comm.Compare(world, reversed)))
              .containsExactly(MPI.IDENT, MPI.CONGRUENT, MPI.SIMILAR);
          assertThat(reversed.Rank()).isEqualTo(2 - rank);
          world.Send(ints(1), 0, 1, MPI.INT, rank, 0);
          assertThat(copy.Iprobe(rank, 0)).isNull();
          world.Recv(new int[1], 0, 1, MPI.INT, rank, 0);
          assertThat(world.Split(MPI.UNDEFINED, 0)).isNull();
          assertThat(world.Create(MPI.GROUP_EMPTY)).isNull();
          Intracomm pair = reversed.Create(world.Group().Incl(ints(0, 2)));
          if (rank == 1) {
            assertThat(pair).isNull();
          } else {
            Integer[] other = {rank};
            pair.Sendrecv_replace(other, 0, 1, MPI.OBJECT, 1 - rank / 2, 0, MPI.ANY_SOURCE, 0);
            assertThat(other).containsExactly(2 - rank);
            assertThat(Comm.Compare(world, pair)).isEqualTo(MPI.UNEQUAL);
            assertRefused(() -> pair.Create(world.Group()), "not in this communicator");
          }
          assertThat(copy.Attr_get(MPI.TAG_UB)).isEqualTo(Integer.MAX_VALUE);
          assertThat(copy.Errorhandler_get()).isSameAs(MPI.ERRORS_RETURN);
          copy.Free();
          assertThat(copy.Is_null()).isTrue();
          assertRefused(copy::Barrier, "freed");
        });
  }

  @Test
  void anIntercommunicatorAddressesTheRemoteGroup() {
    Ranks.run(
        5,
        (world, rank) -> {
          boolean odd = rank % 2 == 1;
          var both =
              (Intercomm)
                  world.Create_intercomm(world.Split(rank % 2, 0), 1, odd ? 2 : 3, 9).clone();
          assertThat(ints(both.Rank(), both.Size(), both.Remote_size()))
              .containsExactly(rank / 2, odd ? 2 : 3, odd ? 3 : 2);
          assertThat(both.Remote_group().worldRanks()).isEqualTo(odd ? ints(0, 2, 4) : ints(1, 3));
          assertThat(List.of(both.Test_inter(), world.Test_inter())).containsExactly(true, false);
          if (rank < 4) {
            Integer[] data = {rank};
            assertThat(
                    both.Sendrecv_replace(data, 0, 1, MPI.OBJECT, rank / 2, 0, MPI.ANY_SOURCE, 0)
                        .source)
                .isEqualTo(rank / 2);
            assertThat(data).containsExactly(rank ^ 1);
          }
          assertThat(both.Merge(!odd).Group().worldRanks()).containsExactly(1, 3, 0, 2, 4);
        });
  }

  @Test
  void oneGroupMayNameAnyMemberOfTheOtherAndLeavesNothingBehind() {
    Ranks.run(
        4,
        (world, rank) -> {
          boolean odd = rank % 2 == 1;
          Intercomm first =
              world.Create_intercomm(world.Split(rank % 2, 0), odd ? 1 : 0, odd ? 0 : 1, 9);
          assertThat(first.Remote_group().worldRanks()).isEqualTo(odd ? ints(0, 2) : ints(1, 3));
          Intracomm alone = world.Split(rank, 0);
          assertThat(world.Create_intercomm(alone, 0, rank ^ 1, 9).Remote_group().worldRanks())
              .containsExactly(rank ^ 1);
          assertRefused(() -> world.Create_intercomm(alone, 0, rank, 9), "must share no rank");
        });
  }

  @Test
  void aGridKnowsItsNeighboursAndItsRows() {
    Ranks.run(
        7,
        (world, rank) -> {
          boolean[] periods = {false, true};
          Cartcomm made = world.Create_cart(ints(2, 3), periods, true);
          if (rank == 6) {
            assertThat(made).isNull();
            return;
          }
          var grid = (Cartcomm) made.clone();
          assertThat(ints(grid.Topo_test(), world.Topo_test()))
              .containsExactly(MPI.CART, MPI.UNDEFINED);
          assertThat(grid.Get())
              .usingRecursiveComparison()
              .isEqualTo(new CartParms(ints(2, 3), periods, ints(rank / 3, rank % 3)));
          assertThat(grid.Rank(ints(1, -1))).isEqualTo(5);
          assertThat(grid.Shift(0, 1).rank_dest).isEqualTo(rank < 3 ? rank + 3 : MPI.PROC_NULL);
          assertThat(grid.Shift(1, 1).rank_source).isEqualTo(rank % 3 == 0 ? rank + 2 : rank - 1);
          assertThat(grid.Map(ints(2, 2), periods)).isEqualTo(rank < 4 ? rank : MPI.UNDEFINED);
          Cartcomm row = grid.Sub(periods);
          assertThat(row.Get())
              .usingRecursiveComparison()
              .isEqualTo(new CartParms(ints(3), new boolean[] {true}, ints(rank % 3)));
          assertThat(row.Group().worldRank(0)).isEqualTo(rank / 3 * 3);
          assertRefused(() -> grid.Rank(ints(2, 0)), "coordinate is 2");
          assertRefused(() -> grid.Create_cart(ints(7, 1), periods, false), "7 nodes");
        });
  }

  @Test
  void freeDimensionsAreBalanced() {
    int[] dims = {0, 5, 0};
    Cartcomm.Dims_create(60, dims);
    assertThat(dims).containsExactly(4, 5, 3);
    assertRefused(() -> Cartcomm.Dims_create(7, ints(2, 0)), "no grid of 7");
  }

  @Test
  void aGraphKnowsItsEdges() {
    Ranks.run(
        3,
        (world, rank) -> {
          var graph =
              (Graphcomm) world.Create_graph(ints(2, 3, 4), ints(1, 2, 0, 0), false).clone();
          assertThat(graph.Topo_test()).isEqualTo(MPI.GRAPH);
          assertThat(graph.Neighbours(rank)).isEqualTo(rank == 0 ? ints(1, 2) : ints(0));
          assertThat(graph.Get())
              .usingRecursiveComparison()
              .isEqualTo(new GraphParms(ints(2, 3, 4), ints(1, 2, 0, 0)));
          assertThat(graph.Map(ints(0), ints())).isEqualTo(rank == 0 ? 0 : MPI.UNDEFINED);
          assertRefused(() -> world.Create_graph(ints(1), ints(1), false), "edge is 1");
        });
  }
}
