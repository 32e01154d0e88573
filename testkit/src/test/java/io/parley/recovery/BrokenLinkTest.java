package io.parley.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One broken link between live ranks ends in one verdict, which the whole group shares. */
class BrokenLinkTest {
  private static final int SEEDS = Integer.getInteger("recovery.seeds", 20);
  private static final int ROUNDS = 12;

  /** What a rank saw: each agreement's result, and who it counts as dead in the end. */
  private record History(List<Integer> agreed, Set<Integer> failed) {}

  @ParameterizedTest(name = "{0} ranks, between {1} and {2}")
  @CsvSource({"2, 0, 1", "3, 0, 1", "3, 0, 2", "3, 1, 2", "5, 0, 1", "5, 1, 3", "5, 0, 4"})
  void theHigherRankCountsAsDeadForEveryRankAndAgreementsAgree(int ranks, int lower, int higher) {
    int evictions = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      var histories = new TreeMap<Integer, History>();
      Simulation.ranks(ranks)
          .breakLink(lower, higher)
          .withoutStalls()
          .seed(seed)
          .run(world -> histories.put(world.rank(), agreeRepeatedly(world, world)));
      evictions += checkOneVerdict(histories, higher, seed) ? 1 : 0;
    }
    assertThat(evictions).isGreaterThan(SEEDS / 4);
  }

  @Test
  void aGroupInAnotherOrderSharesTheVerdictOfItsRoot() {
    int evictions = 0;
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
      var histories = new TreeMap<Integer, History>();
      Simulation.ranks(4)
          .breakLink(2, 3)
          .withoutStalls()
          .seed(seed)
          .run(
              world -> {
                Communicator reversed = null;
                try {
                  reversed = world.split(0, -world.rank());
                } catch (PeerFailedException _) {
                  // The agreement below tells the others.
                }
                try {
                  if (world.agree(reversed == null ? 0 : 1) == 1) {
                    histories.put(world.rank(), agreeRepeatedly(world, reversed));
                  }
                } catch (PeerFailedException _) {
                  assertThat(world.rank()).isEqualTo(3);
                }
              });
      evictions += histories.size() == 4 && checkOneVerdict(histories, 3, seed) ? 1 : 0;
    }
    assertThat(evictions).isPositive();
  }

  /** The loop of the manual. */
  @ParameterizedTest(name = "between {0} and {1}, and {2} is killed")
  @CsvSource({"0, 1, -1", "1, 2, -1", "0, 3, -1", "0, 1, 0", "0, 1, 2", "1, 3, 0"})
  void survivorsShrinkToOneGroupAndGoOn(int lower, int higher, int killed) {
    var sizes = new HashSet<Integer>();
    for (int seed = 0; seed < SEEDS; seed++) {
      var teams = new TreeMap<Integer, List<Integer>>();
      Simulation broken = Simulation.ranks(4).breakLink(lower, higher).seed(seed);
      (killed < 0 ? broken : broken.kill(killed))
          .run(
              world -> {
                try {
                  teams.put(world.rank(), workUntilItSucceeds(world));
                } catch (PeerFailedException _) {
                  assertThat(world.rank()).isIn(higher, killed);
                }
              });
      teams.keySet().removeAll(List.of(higher, killed));
      assertThat(teams).as("seed %d", seed).hasSize(killed < 0 ? 3 : 2);
      assertThat(Set.copyOf(teams.values())).as("seed %d", seed).hasSize(1);
      assertThat(teams.firstEntry().getValue()).containsAll(teams.keySet());
      sizes.add(teams.firstEntry().getValue().size());
    }
    assertThat(sizes).anyMatch(size -> size < 4);
  }

  private static History agreeRepeatedly(Communicator world, Communicator team) {
    var agreed = new ArrayList<Integer>();
    try {
      for (int round = 0; round < ROUNDS; round++) {
        agreed.add(team.agree(~(1 << world.rank())));
      }
    } catch (PeerFailedException evicted) {
      assertThat(evicted.rank()).isEqualTo(team.rank());
      assertThatThrownBy(team::barrier).isInstanceOf(ParleyException.class);
      assertThatThrownBy(team::shrink).isInstanceOf(PeerFailedException.class);
    }
    // The first lets a verdict arrive. The second keeps goodbyes off the link until all have
    // looked.
    awaitQuiet(world);
    var history = new History(agreed, world.failedRanks());
    awaitQuiet(world);
    return history;
  }

  /** Waits for a second of simulated time, in which every frame arrives unless there are stalls. */
  private static void awaitQuiet(Communicator world) {
    Request never = world.ireceive(Buffer.empty(), world.rank(), 0);
    assertThatThrownBy(() -> never.await(Duration.ofSeconds(1)))
        .isInstanceOfAny(
            DeadlineException.class, PeerFailedException.class, RevokedException.class);
    never.cancel();
  }

  /** Returns whether the link broke at all. */
  private static boolean checkOneVerdict(Map<Integer, History> histories, int victim, int seed) {
    History ofVictim = histories.remove(victim);
    assertThat(Set.copyOf(histories.values())).as("seed %d", seed).hasSize(1);
    History ofSurvivors = histories.values().iterator().next();
    assertThat(ofSurvivors.agreed()).hasSize(ROUNDS);
    assertThat(ofSurvivors.failed()).isSubsetOf(victim).isEqualTo(ofVictim.failed());
    assertThat(ofSurvivors.agreed().subList(0, ofVictim.agreed().size()))
        .as("seed %d", seed)
        .isEqualTo(ofVictim.agreed());
    return !ofSurvivors.failed().isEmpty();
  }

  /** Returns the first ranks of the team in which the work succeeded. */
  private static List<Integer> workUntilItSucceeds(Communicator world) {
    for (Communicator team = world; ; team = team.shrink()) {
      int[] members = new int[team.size()];
      int succeeded = 1;
      try {
        for (int round = 0; round < ROUNDS; round++) {
          int[] own = new int[team.size()];
          Arrays.fill(own, world.rank());
          team.allToAll(Buffer.of(own), Buffer.of(members));
        }
      } catch (PeerFailedException | RevokedException _) {
        team.revoke();
        succeeded = 0;
      }
      if (team.agree(succeeded) == 1) {
        return IntStream.of(members).boxed().toList();
      }
    }
  }
}
