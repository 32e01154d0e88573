package io.parley.simulation;

import static io.parley.simulation.Reports.reportOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.testkit.Simulation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each fault, as the program sees it. */
class FaultTest {
  private static final Simulation PAIR = Simulation.ranks(2);
  private static final int SEEDS = 40;
  private static final int ROUNDS = 20;

  /** Above every eager limit. */
  private static final int[] LARGE = IntStream.range(0, 10_000).toArray();

  @Test
  void aKilledRankFailsItsPeerAtVaryingPoints() {
    var roundsSurvived = new HashSet<Integer>();
    PAIR.kill(1)
        .explore(
            SEEDS,
            world -> {
              var rounds = new AtomicInteger();
              if (world.rank() == 1) {
                for (int i = 0; i < ROUNDS; i++) {
                  world.sendSync(Buffer.empty(), 0, 7);
                }
                return;
              }
              PeerFailedException failure =
                  catchThrowableOfType(
                      PeerFailedException.class,
                      () -> {
                        for (; rounds.get() <= ROUNDS; rounds.incrementAndGet()) {
                          world.receive(Buffer.empty(), 1, 7);
                        }
                      });
              assertThat(failure).hasMessageContaining("killed");
              assertThat(failure.rank()).isEqualTo(1);
              roundsSurvived.add(rounds.get());
            });
    assertThat(roundsSurvived).hasSizeGreaterThan(2);
  }

  @Test
  void aFaultThatIsNotHandledIsInTheReplayLine() {
    assertThat(reportOf(PAIR.kill(1), Communicator::barrier))
        .contains(
            "rank 0 threw io.parley.PeerFailedException",
            "Replay: Simulation.ranks(2).kill(1).seed(");
  }

  @Test
  void aBrokenLinkFailsItsTwoRanksAndNoOther() {
    var failures = new HashSet<String>();
    Simulation.ranks(4)
        .breakLink(0, 1)
        .explore(
            SEEDS,
            world -> {
              int peer = world.rank() ^ 1;
              try {
                for (int i = 0; i < ROUNDS; i++) {
                  world.sendReceive(Buffer.empty(), peer, 7, Buffer.empty(), peer, 7);
                }
              } catch (PeerFailedException failure) {
                failures.add(world.rank() + " lost " + failure.rank());
              }
            });
    assertThat(failures).containsExactlyInAnyOrder("0 lost 1", "1 lost 0");
  }

  @Test
  void failedRegistrationsFallBackToStreaming() {
    assertThat(streamedBytes(PAIR.failRegistrations())).isGreaterThan(streamedBytes(PAIR));
  }

  @Test
  void aFailedTransferFailsItsSendAndItsReceiveOnly() {
    int failures = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      List<List<Integer>> failedTags = List.of(new ArrayList<>(), new ArrayList<>());
      PAIR.failTransfers()
          .seed(seed)
          .run(
              world -> {
                for (int tag = 0; tag < 3; tag++) {
                  try {
                    moveLarge(world, tag);
                  } catch (ParleyException failure) {
                    assertThat(failure).hasMessageContaining("the simulation failed transfer");
                    failedTags.get(world.rank()).add(tag);
                  }
                }
              });
      assertThat(failedTags.get(0)).as("seed %d", seed).isEqualTo(failedTags.get(1));
      failures += failedTags.get(0).size();
    }
    assertThat(failures).isStrictlyBetween(0, 3 * SEEDS);
  }

  @Test
  void impossibleFaultsAreRefused() {
    assertThatThrownBy(() -> PAIR.kill(2))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("rank 2");
    assertThatThrownBy(() -> PAIR.breakLink(1, 1))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("two ranks");
  }

  private static long streamedBytes(Simulation simulation) {
    var streamed = new ArrayList<Long>();
    simulation.explore(
        SEEDS,
        world -> {
          moveLarge(world, 7);
          streamed.add(world.counters().get("bytes.streamed"));
        });
    return streamed.stream().mapToLong(Long::longValue).sum();
  }

  private static void moveLarge(Communicator world, int tag) {
    if (world.rank() == 0) {
      world.send(Buffer.of(LARGE), 1, tag);
    } else {
      int[] got = new int[LARGE.length];
      world.receive(Buffer.of(got), 0, tag);
      assertThat(got).isEqualTo(LARGE);
    }
  }
}
