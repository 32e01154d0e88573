package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import io.parley.internal.request.Tuning.Algorithms;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Worked examples of what the collectives promise. */
class SemanticsTest {
  @Test
  void gatherScatterAndAllToAllPutBlocksInRankOrder() {
    Jobs.everywhere(
        4,
        world -> {
          int r = world.rank();
          var all = new int[4];
          world.gather(ints(10 * r), Buffer.of(all), 2);
          assertThat(all).isEqualTo(r == 2 ? new int[] {0, 10, 20, 30} : new int[4]);
          var one = new int[] {-1};
          world.scatter(Buffer.of(all), Buffer.of(one), 2);
          assertThat(one).containsExactly(10 * r);
          world.allGather(ints(10 * r), Buffer.of(all));
          assertThat(all).containsExactly(0, 10, 20, 30);
          world.allToAll(ints(100 * r, 100 * r + 1, 100 * r + 2, 100 * r + 3), Buffer.of(all));
          assertThat(all).containsExactly(r, 100 + r, 200 + r, 300 + r);
          world.allGather(
              r == 1 ? ints(7) : Buffer.empty(),
              List.of(ints(), Buffer.of(one), Buffer.empty(), ints()));
          assertThat(one).containsExactly(7);
        });
  }

  @Test
  void reductionsOfOneToFiveGiveTheirKnownResults() {
    Jobs.everywhere(
        5,
        world -> {
          int r = world.rank();
          List<Op> ops = List.of(Op.SUM, Op.PRODUCT, Op.MIN, Op.MAX);
          int[] expected = {15, 120, 1, 5};
          for (int i = 0; i < expected.length; i++) {
            int[] results = {0, r + 1, 0, r + 1};
            Buffer all = Buffer.of(results);
            world.allReduce(ints(r + 1), all.slice(0, 1), ops.get(i));
            world.allReduce(all.slice(1, 1), ops.get(i));
            world.reduce(ints(r + 1), all.slice(2, 1), ops.get(i), 3);
            world.reduce(all.slice(3, 1), all.slice(3, 1), ops.get(i), 3);
            assertThat(results)
                .containsExactly(
                    expected[i],
                    expected[i],
                    r == 3 ? expected[i] : 0,
                    r == 3 ? expected[i] : r + 1);
          }
          int[] result = {-1};
          world.exclusiveScan(ints(r + 1), Buffer.of(result), Op.SUM);
          assertThat(result).containsExactly(List.of(-1, 1, 3, 6, 10).get(r));
          world.scan(ints(r + 1), Buffer.of(result), Op.SUM);
          assertThat(result).containsExactly(List.of(1, 3, 6, 10, 15).get(r));
          world.reduceScatter(ints(r, r + 1, r + 2, r + 3, r + 4), Buffer.of(result), Op.SUM);
          assertThat(result).containsExactly(10 + 5 * r);
        });
  }

  @Test
  void locationsPreferNaNAndThenTheLeastLocation() {
    double nan = Double.NaN;
    double[][] values = {
      {2, 1, 0.0, nan}, {1, nan, -0.0, 5}, {1, 9, 0.0, nan}, {2, nan, -0.0, 7}, {2, 0, 0.0, 1}
    };
    Jobs.everywhere(
        5,
        world -> {
          var pairs = new double[8];
          Arrays.setAll(pairs, i -> i % 2 == 0 ? values[world.rank()][i / 2] : 10 - world.rank());
          var result = new double[8];
          world.allReduce(Buffer.of(pairs), Buffer.of(result), Op.MIN_LOCATION);
          assertThat(result).isEqualTo(new double[] {1, 8, nan, 7, -0.0, 7, nan, 8});
          world.allReduce(Buffer.of(pairs), Buffer.of(result), Op.MAX_LOCATION);
          assertThat(result).isEqualTo(new double[] {2, 6, nan, 7, 0.0, 6, nan, 8});
        });
  }

  @Test
  void anOperatorThatDoesNotCommuteCombinesInRankOrder() {
    Op append =
        Op.of(
            "append",
            long[].class,
            1,
            false,
            (a, b) -> new long[] {Long.parseLong(a[0] + "" + b[0])});
    Jobs.everywhere(
        7, world -> assertThat(world.allReduce(world.rank() + 1L, append)).isEqualTo(1234567));
  }

  @Test
  void anAllReduceGivesEveryRankTheSameBitsWithEitherAlgorithm() {
    Set<List<Double>> results = ConcurrentHashMap.newKeySet();
    Jobs.everywhere(
        7,
        world -> {
          double[] sums =
              new SplittableRandom(world.rank()).doubles(100, -9, 9).map(StrictMath::exp).toArray();
          world.allReduce(Buffer.of(sums), Op.SUM);
          results.add(Arrays.stream(sums).boxed().toList());
        });
    assertThat(results).hasSize(1);
  }

  @Test
  void collectivesMayBeAwaitedInAnyOrderBesideAWildcardReceive() {
    int[][] orders = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    Jobs.everywhere(
        orders.length,
        world -> {
          Request wildcard = world.ireceive(ints(0), Communicator.ANY_SOURCE, Communicator.ANY_TAG);
          int[] values = {world.rank(), world.rank()};
          List<Request> requests =
              List.of(
                  world.ibroadcast(Buffer.of(values).slice(0, 1), 4),
                  world.ibarrier(),
                  world.iallReduce(Buffer.of(values).slice(1, 1), Op.SUM));
          for (int next : orders[world.rank()]) {
            requests.get(next).await();
          }
          assertThat(values).containsExactly(4, 15);
          assertThat(wildcard.cancel()).isTrue();
        });
  }

  @ParameterizedTest
  @CsvSource({"SHORT, auto", "LONG, auto", "LONG, ipc"})
  void schedulesAdvanceWhileNoRankCallsParley(Algorithms algorithms, String link) {
    Jobs.onThreads(
        5,
        algorithms,
        link,
        world -> {
          var values = new int[20_000];
          Arrays.fill(values, world.rank());
          world
              .iallReduce(Buffer.of(values), Op.SUM)
              .toCompletionStage()
              .toCompletableFuture()
              .get();
          assertThat(values).containsOnly(10);
        });
  }

  private static Buffer ints(int... values) {
    return Buffer.of(values);
  }
}
