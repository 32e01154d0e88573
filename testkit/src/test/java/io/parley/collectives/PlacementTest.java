package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Op;
import io.parley.Program;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Collectives on several simulated hosts. */
class PlacementTest {
  private static final int HOSTS = 16;
  private static final int RANKS = 16 * HOSTS;

  @ParameterizedTest
  @ValueSource(strings = {"consecutive", "round robin", "shuffled"})
  void aSmallBroadcastEntersEachHostOnce(String placement) {
    var hosts = new ArrayList<Integer>();
    for (int rank = 0; rank < RANKS; rank++) {
      hosts.add(placement.equals("round robin") ? rank % HOSTS : rank / (RANKS / HOSTS));
    }
    if (placement.equals("shuffled")) {
      Collections.shuffle(hosts, new Random(1));
    }
    List<Integer> roots = List.of(0, 37, RANKS - 1);
    Map<Integer, Long> crossings =
        crossingsByCall(
            hosts,
            world -> {
              for (int root : roots) {
                long[] value = {world.rank()};
                world.broadcast(Buffer.of(value), root);
                assertThat(value).containsExactly(root);
              }
            });
    assertThat(crossings.values()).hasSameSizeAs(roots).containsOnly(HOSTS - 1L);
  }

  @Test
  void onlyOneRankOfEachHostExchangesInASmallAllReduce() {
    List<Integer> hosts =
        IntStream.range(0, RANKS).map(rank -> rank / (RANKS / HOSTS)).boxed().toList();
    assertThat(
            crossingsByCall(
                hosts, world -> assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(RANKS)))
        .containsExactly(Map.entry(0, 64L));
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 8, 12, 13, 16, 24})
  void thePlacementDoesNotChangeASumsBits(int ranks) {
    var sums = new HashSet<List<Double>>();
    for (int perHost : new int[] {1, 2, 3, 4, 8, ranks}) {
      crossingsByCall(
          IntStream.range(0, ranks).map(rank -> rank / perHost).boxed().toList(),
          world -> {
            double[] terms = new SplittableRandom(world.rank()).doubles(600, -1e9, 1e9).toArray();
            double[] apart = new double[terms.length];
            world.allReduce(Buffer.of(terms), Buffer.of(apart), Op.SUM);
            world.allReduce(Buffer.of(terms), Op.SUM);
            assertThat(terms).isEqualTo(apart);
            sums.add(DoubleStream.of(terms).boxed().toList());
          });
    }
    assertThat(sums).hasSize(1);
  }

  private static Map<Integer, Long> crossingsByCall(List<Integer> hosts, Program program) {
    return Search.run(Setup.of(hosts.size()).with(new Setup.Placement(hosts)), 0, program)
        .messages()
        .stream()
        .filter(message -> !hosts.get(message.from).equals(hosts.get(message.to)))
        .collect(Collectors.groupingBy(message -> message.tag, Collectors.counting()));
  }
}
