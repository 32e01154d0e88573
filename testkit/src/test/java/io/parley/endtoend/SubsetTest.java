package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CollectiveMismatchException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.testkit.Simulation;
import java.util.ArrayList;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class SubsetTest {
  @Test
  void overlappingAndRepeatedListsGiveCommunicatorsThatNeverMeet() {
    Simulation.ranks(4).explore(25, SubsetTest::overlap);
    Parley.run(4, SubsetTest::overlap);
  }

  /** Rank 2 takes part in nothing. */
  private static void overlap(Communicator world) {
    if (world.rank() == 2) {
      return;
    }
    var made = new ArrayList<Communicator>();
    var sends = new ArrayList<Request>();
    for (int[] ranks : new int[][] {{3, 1}, {1, 0, 3}, {3, 1}, {1, 3}, {0}, {}}) {
      Communicator part = world.subset(ranks);
      int place = Arrays.stream(ranks).boxed().toList().indexOf(world.rank());
      assertThat(part == null ? -1 : part.rank()).isEqualTo(place);
      if (part != null) {
        sends.add(
            part.isend(
                Buffer.of(new int[] {Arrays.hashCode(ranks)}), (place + 1) % ranks.length, 0));
        var all = new int[ranks.length];
        part.allGather(Buffer.of(new int[] {world.rank()}), Buffer.of(all));
        assertThat(all).isEqualTo(ranks);
        made.add(part);
      }
    }
    for (Communicator part : made.reversed()) {
      var all = new int[part.size()];
      part.allGather(Buffer.of(new int[] {world.rank()}), Buffer.of(all));
      var got = new int[1];
      part.receive(Buffer.of(got), Communicator.ANY_SOURCE, 0);
      assertThat(got[0]).isEqualTo(Arrays.hashCode(all));
      part.close();
    }
    Request.awaitAll(sends);
  }

  @Test
  void theSameListTwiceGivesTwoContexts() {
    Parley.run(
        1,
        world -> {
          Communicator first = world.subset(0);
          Communicator second = world.subset(0);
          first.send(Buffer.empty(), 0, 0);
          first.probe(0, 0);
          assertThat(second.tryProbe(0, 0)).isEmpty();
        });
  }

  @Test
  void wrongListsAreNamedAndLeaveTheNextCallWorking() {
    Parley.run(
        3,
        world -> {
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.subset(0, 0))
              .withMessageContaining("rank 0 twice");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.subset(3))
              .withMessageContaining("from 0 to 2");
          assertThatThrownBy(
                  () -> world.subset(world.rank() == 2 ? new int[] {2, 1, 0} : new int[] {0, 1, 2}))
              .isInstanceOf(CollectiveMismatchException.class)
              .hasMessageContaining("ranks 0 and 2");
          assertThat(world.subset(0, 1, 2).allReduce(1L, Op.SUM)).isEqualTo(3);
        });
  }

  @Test
  void aMemberThatIsGoneFailsTheOthersButNoListWithoutIt() {
    Parley.run(
        3,
        world -> {
          if (world.rank() < 2) {
            assertThatThrownBy(() -> world.subset(0, 1, 2))
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("rank 2");
            assertThat(world.subset(1, 0).allReduce(1L, Op.SUM)).isEqualTo(2);
          }
        });
  }

  @Test
  void revokingEndsTheWait() {
    Simulation.ranks(3)
        .explore(
            15,
            world -> {
              if (world.rank() == 1) {
                world.revoke();
              } else {
                assertThatThrownBy(() -> world.subset(0, 1, 2))
                    .isInstanceOf(RevokedException.class);
              }
            });
  }

  @Test
  void aDeathAtAnyMomentLeavesNobodyWaiting() {
    for (int victim = 0; victim < 2; victim++) {
      Simulation.ranks(3)
          .kill(victim)
          .explore(
              15,
              world -> {
                try {
                  assertThat(world.subset(2, 1, 0).allReduce(1L, Op.SUM)).isEqualTo(3);
                } catch (PeerFailedException _) {
                  // As good an end as the sum.
                }
              });
    }
  }
}
