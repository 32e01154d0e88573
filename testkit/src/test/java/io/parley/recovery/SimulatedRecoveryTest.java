package io.parley.recovery;

import static io.parley.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Op;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.testkit.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Deaths at seeded points. A victim dies at the latest when its program returns. */
@Tag("long")
class SimulatedRecoveryTest {
  private static final int SEEDS = Integer.getInteger("recovery.seeds", 40);

  /** The tag of no message. */
  private static final int NEVER = 99;

  /** Above every eager limit. */
  private static final int[] LARGE = IntStream.range(0, 10_000).toArray();

  /** Of five ranks. Rank 0 coordinates agreements, and rank 1 after it. */
  static Stream<List<Integer>> victims() {
    return Stream.of(List.of(0), List.of(2), List.of(0, 1), List.of(0, 4), List.of(1, 3));
  }

  @Test
  void whatNeedsTheDeadRankFailsByNameAndTheRestGoesOn() {
    var progress = new HashSet<Integer>();
    Simulation.ranks(3)
        .kill(1)
        .explore(
            2 * SEEDS,
            world -> {
              int[] got = new int[LARGE.length];
              if (world.rank() == 1) {
                for (int tag = 0; tag < 3; tag++) {
                  world.sendReceive(Buffer.of(LARGE), 0, tag, Buffer.of(got), 2, tag);
                }
                return;
              }
              Request receive = world.ireceive(Buffer.empty(), 1, NEVER);
              Request send = world.isendSync(Buffer.empty(), 1, NEVER);
              int[] tag = {0};
              assertLoses(
                  List.of(1),
                  () -> {
                    for (; tag[0] <= 3; tag[0]++) {
                      if (world.rank() == 0) {
                        int[] fresh = new int[LARGE.length];
                        world.receive(Buffer.of(fresh), 1, tag[0]);
                        assertThat(fresh).isEqualTo(LARGE);
                      } else {
                        world.send(Buffer.of(LARGE), 1, tag[0]);
                      }
                    }
                  });
              progress.add(tag[0]);
              assertLoses(List.of(1), receive::await);
              assertLoses(List.of(1), send::await);
              assertLoses(List.of(1), () -> world.isend(Buffer.empty(), 1, 0).await(Duration.ZERO));
              assertLoses(
                  List.of(1), () -> world.ireceive(Buffer.empty(), 1, NEVER).await(Duration.ZERO));
              assertThat(world.failedRanks()).containsExactly(1);

              int other = 2 - world.rank();
              world.sendReceive(Buffer.of(LARGE), other, 0, Buffer.of(got), other, 0);
              assertThat(got).isEqualTo(LARGE);
            });
    assertThat(progress).as("messages before the death").hasSizeGreaterThan(2);
  }

  @ParameterizedTest
  @MethodSource("victims")
  void aReceiveFromAnyRankReportsEachDeathAndStaysPosted(List<Integer> victims) {
    int receiver = survivors(victims).getFirst();
    int sender = survivors(victims).getLast();
    killing(victims)
        .explore(
            SEEDS / 2,
            world -> {
              if (world.rank() == sender) {
                world.receive(Buffer.empty(), receiver, 0);
                world.send(Buffer.of(new int[] {22}), receiver, 2);
                world.send(Buffer.of(new int[] {11}), receiver, 1);
              } else if (world.rank() == receiver) {
                int[] posted = {0};
                int[] withdrawn = {0};
                int[] later = {0};
                Request any = world.ireceive(Buffer.of(posted), ANY_SOURCE, 1);
                assertLoses(victims, () -> world.receive(Buffer.of(withdrawn), ANY_SOURCE, 2));
                for (var unheard = new ArrayList<>(victims); !unheard.isEmpty(); ) {
                  assertLoses(unheard, any::await);
                  assertThat(any.isDone()).isFalse();
                  unheard.removeAll(acknowledge(world));
                }
                world.send(Buffer.empty(), sender, 0);
                assertThat(any.await().source()).isEqualTo(sender);
                world.receive(Buffer.of(later), ANY_SOURCE, 2);
                assertThat(List.of(posted[0], withdrawn[0], later[0])).containsExactly(11, 0, 22);
              }
            });
  }

  @ParameterizedTest
  @MethodSource("victims")
  void everySurvivorsCollectivesFailNamingTheDead(List<Integer> victims) {
    killing(victims)
        .explore(
            SEEDS / 2,
            world -> {
              if (victims.contains(world.rank())) {
                try {
                  sumOnes(world, 3);
                } catch (PeerFailedException otherVictim) {
                  assertThat(otherVictim.rank()).isIn(victims);
                }
                return;
              }
              assertLoses(victims, () -> sumOnes(world, 4));
              assertLoses(victims, world::barrier);
              assertLoses(victims, () -> world.broadcast(Buffer.of(new int[1]), world.rank()));
              assertLoses(victims, world::duplicate);
            });
  }

  @Test
  void revokingFailsPendingAndLaterCallsOnThatCommunicatorAlone() {
    Simulation.ranks(4)
        .explore(
            SEEDS,
            world -> {
              Communicator doomed = world.duplicate();
              int next = (world.rank() + 1) % 4;
              List<Request> pending =
                  List.of(
                      doomed.ireceive(Buffer.empty(), ANY_SOURCE, NEVER),
                      doomed.isend(Buffer.of(LARGE), next, 1),
                      doomed.isendSync(Buffer.empty(), next, 2));
              switch (world.rank()) {
                case 0 -> assertRevoked(doomed::barrier);
                case 1 -> assertRevoked(() -> doomed.probe(0, NEVER));
                case 2 -> doomed.revoke();
                default -> assertRevoked(() -> doomed.receive(Buffer.empty(), 0, NEVER));
              }
              pending.forEach(request -> assertRevoked(request::await));
              assertRevoked(() -> doomed.send(Buffer.empty(), next, 0));
              assertRevoked(() -> doomed.receive(Buffer.empty(), next, 0));
              assertRevoked(() -> doomed.tryProbe(next, 0));
              assertRevoked(() -> doomed.allReduce(1, Op.SUM));
              assertRevoked(doomed::duplicate);
              assertThat(doomed.failedRanks()).isEmpty();
              sumOnes(world, 2);
              sumOnes(doomed.shrink(), 1);
            });
  }

  @Test
  void aRevokerThatDiesReachesAllSurvivorsOrNone() {
    var seen = new HashSet<Class<?>>();
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      var outcomes = new HashSet<Class<?>>();
      // The timeout stands for "never", which a stall would make untrue.
      killing(List.of(0))
          .withoutStalls()
          .seed(seed)
          .run(
              world -> {
                if (world.rank() == 0) {
                  world.revoke();
                  world.agree(0);
                  return;
                }
                Request receive = world.ireceive(Buffer.empty(), world.rank() % 4 + 1, NEVER);
                outcomes.add(catchThrowable(() -> receive.await(Duration.ofSeconds(1))).getClass());
                receive.cancel();
                world.agree(0);
              });
      assertThat(outcomes).as("seed %d", seed).hasSize(1);
      seen.addAll(outcomes);
    }
    assertThat(seen).containsExactlyInAnyOrder(RevokedException.class, DeadlineException.class);
  }

  @Test
  void survivorsThatStoppedAtDifferentCallsShrink() {
    Simulation.ranks(4)
        .kill(2)
        .explore(
            2 * SEEDS,
            world -> {
              switch (world.rank()) {
                case 0 -> {
                  assertLoses(List.of(2), () -> world.allReduce(1, Op.SUM));
                  assertLoses(List.of(2), world::barrier);
                  world.revoke();
                }
                case 1 -> assertRevoked(() -> world.receive(Buffer.empty(), 3, NEVER));
                case 3 -> assertRevoked(() -> world.send(Buffer.of(LARGE), 0, NEVER));
                default -> {
                  return;
                }
              }
              Communicator rest = world.shrink();
              assertThat(formerRanks(rest, world.rank())).containsExactly(0, 1, 3);
              assertThat(rest.allReduce(1, Op.SUM)).isEqualTo(3);
              assertThat(rest.failedRanks()).isEmpty();
              assertThat(world.agree(~(1 << world.rank()))).isEqualTo(~0b1011);
            });
  }

  @ParameterizedTest
  @MethodSource("victims")
  void survivorsAgreeWhoeverDiesMeanwhile(List<Integer> victims) {
    int ofVictims = victims.stream().mapToInt(rank -> 1 << rank).sum();
    var roundsWithVictims = new HashSet<Long>();
    for (int seed = 0; seed < SEEDS; seed++) {
      var results = new TreeMap<Integer, List<Integer>>();
      killing(victims)
          .seed(seed)
          .run(
              world -> {
                int own = ~(1 << world.rank());
                var first = world.iagree(own & ~(1 << 8));
                int second = world.agree(own & ~(1 << 9));
                results.put(
                    world.rank(),
                    List.of(
                        first.toCompletableFuture().join(), second, world.agree(own & ~(1 << 10))));
              });
      List<Integer> agreed = sharedBySurvivors(results, victims, seed);
      for (int round = 0; round < 3; round++) {
        assertThat(~agreed.get(round) | ofVictims)
            .as("seed %d", seed)
            .isEqualTo(0b11111 | (1 << (8 + round)));
      }
      roundsWithVictims.add(agreed.stream().filter(flags -> (~flags & ofVictims) != 0).count());
    }
    assertThat(roundsWithVictims).hasSizeGreaterThan(2);
  }

  /** The loop of the manual. Work on the world always fails, so that victims die in recovery. */
  @ParameterizedTest
  @MethodSource("victims")
  void recoveryEndsAlikeEverywhereWhoeverDiesDuringIt(List<Integer> victims) {
    var diedIn = new HashSet<String>();
    for (int seed = 0; seed < 5 * SEEDS; seed++) {
      boolean shrinksFirst = seed % 2 == 1; // Early deaths are the likeliest.
      var steps = new TreeMap<Integer, String>();
      var results = new TreeMap<Integer, List<Object>>();
      killing(victims)
          .seed(seed)
          .run(
              world -> {
                var history = new ArrayList<Object>();
                steps.put(world.rank(), "shrink");
                for (Communicator team = shrinksFirst ? world.shrink() : world;
                    ;
                    team = team.shrink()) {
                  history.add(team.size());
                  List<Integer> members = List.of();
                  try {
                    steps.put(world.rank(), "work");
                    members = team == world ? members : formerRanks(team, world.rank());
                  } catch (PeerFailedException | RevokedException _) {
                    // There are no members, which says so below.
                  }
                  if (members.isEmpty()) {
                    steps.put(world.rank(), "revoke");
                    team.revoke();
                  }
                  steps.put(world.rank(), "agree");
                  if (team.agree(members.isEmpty() ? 0 : 1) == 1) {
                    assertThat(members).isSorted().containsAll(survivors(victims));
                    history.add(members);
                    break;
                  }
                  steps.put(world.rank(), "shrink");
                }
                steps.put(world.rank(), "nothing");
                results.put(world.rank(), history);
              });
      assertThat(sharedBySurvivors(results, victims, seed)).hasSizeLessThan(4 + victims.size());
      victims.forEach(victim -> diedIn.add(steps.get(victim)));
    }
    assertThat(diedIn).contains("revoke", "agree", "shrink", "work");
  }

  @Test
  void aDeathTouchesOnlyCommunicatorsThatHoldTheDeadRank() {
    int[] splitInTime = {0};
    Simulation.ranks(4)
        .kill(3)
        .explore(
            3 * SEEDS,
            world -> {
              Communicator half = null;
              try {
                half = world.split(world.rank() / 2, -world.rank());
              } catch (PeerFailedException tooEarly) {
                assertThat(tooEarly.rank()).isEqualTo(3);
              }
              if (world.agree(half == null ? 0 : 1) == 0 || half == null || world.rank() == 3) {
                return;
              }
              if (world.rank() == 2) {
                assertLoses(List.of(0), half::barrier);
                assertThat(half.failedRanks()).containsExactly(0);
                splitInTime[0]++;
                return;
              }
              Request any = half.ireceive(Buffer.empty(), ANY_SOURCE, 0);
              assertLoses(List.of(3), world::barrier);
              sumOnes(half, 1);
              world.revoke();
              half.send(Buffer.empty(), 1 - half.rank(), 0);
              assertThat(any.await().source()).isEqualTo(1 - half.rank());
              assertThat(half.failedRanks()).isEmpty();
              sumOnes(half.duplicate(), 2);
            });
    assertThat(splitInTime[0]).isGreaterThan(5);
  }

  private static Simulation killing(List<Integer> victims) {
    Simulation simulation = Simulation.ranks(5);
    for (int victim : victims) {
      simulation = simulation.kill(victim);
    }
    return simulation;
  }

  private static List<Integer> survivors(List<Integer> victims) {
    return IntStream.range(0, 5).boxed().filter(rank -> !victims.contains(rank)).toList();
  }

  private static <T> T sharedBySurvivors(Map<Integer, T> results, List<Integer> victims, int seed) {
    List<T> distinct = survivors(victims).stream().map(results::get).distinct().toList();
    assertThat(distinct).as("seed %d", seed).hasSize(1).doesNotContainNull();
    return distinct.getFirst();
  }

  /** Returns exactly the deaths that are acknowledged now. */
  private static Set<Integer> acknowledge(Communicator world) {
    Set<Integer> known = world.failedRanks();
    world.acknowledgeFailures();
    return known.equals(world.failedRanks()) ? known : acknowledge(world);
  }

  /** Alternates between the short and the long algorithm. */
  private static void sumOnes(Communicator team, int rounds) {
    for (int round = 0; round < rounds; round++) {
      int[] values = IntStream.generate(() -> 1).limit(round % 2 == 0 ? 1 : 9000).toArray();
      team.allReduce(Buffer.of(values), Op.SUM);
      assertThat(IntStream.of(values).filter(sum -> sum != team.size()).count()).isZero();
    }
  }

  private static List<Integer> formerRanks(Communicator team, int own) {
    int[] all = new int[team.size()];
    team.allGather(Buffer.of(new int[] {own}), Buffer.of(all));
    return IntStream.of(all).boxed().toList();
  }

  private static void assertLoses(List<Integer> ranks, ThrowingCallable call) {
    PeerFailedException failure = catchThrowableOfType(PeerFailedException.class, call);
    assertThat(failure).isNotNull();
    assertThat(failure).hasMessageContaining("rank " + failure.rank() + " was killed");
    assertThat(failure.rank()).isIn(ranks);
  }

  private static void assertRevoked(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(RevokedException.class)
        .hasMessageContaining("has revoked the communicator");
  }
}
