package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import io.parley.internal.request.Tuning.Algorithms;
import io.parley.testkit.Simulation;
import io.parley.testkit.internal.Run;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small collectives through shared slots. Half of the simulator's seeds have them. */
class SlotsTest {
  private static final int SEEDS = Integer.getInteger("collectives.seeds", 12);

  /** Composes the maps x -> ax + b, which do not commute. */
  private static final Op COMPOSE =
      Op.of(
          "compose",
          long[].class,
          2,
          false,
          (f, g) -> new long[] {f[0] * g[0], f[0] * g[1] + f[1]});

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5, 6, 7, 8, 13})
  void resultsHaveTheBitsThatMessagesGive(int ranks) {
    var outcomes = new HashSet<Map<Integer, List<Long>>>();
    var usedMessages = new HashSet<Boolean>();
    for (int seed = 0; seed < SEEDS; seed++) {
      var results = new TreeMap<Integer, List<Long>>();
      Run.Result run =
          Search.run(Setup.of(ranks), seed, world -> results.put(world.rank(), allKinds(world)));
      outcomes.add(results);
      usedMessages.add(!run.messages().isEmpty());
    }
    for (String link : List.of("auto", "ipc")) {
      var results = new ConcurrentSkipListMap<Integer, List<Long>>();
      Jobs.onThreads(
          Math.min(ranks, 5),
          Algorithms.AUTO,
          link,
          world -> {
            results.put(world.rank(), allKinds(world));
            assertThat(world.counters()).containsEntry("bytes.eager", 0L);
          });
      if (ranks <= 5) {
        outcomes.add(results);
      }
    }
    assertThat(usedMessages).containsExactlyInAnyOrder(true, false);
    assertThat(outcomes).hasSize(1);
  }

  @Test
  void anyNumberOfCommunicatorsShareTheSlotsAndTakeOverThoseOfClosedOnes() {
    Parley.run(
        3,
        world -> {
          List<Communicator> many = Stream.generate(world::duplicate).limit(20).toList();
          many.forEach(team -> assertThat(team.allReduce(1L, Op.SUM)).isEqualTo(3));
          many.forEach(Communicator::close);
          for (long round = 0; round < 100; round++) {
            world.barrier();
            try (Communicator team = world.duplicate()) {
              long before = world.counters().get("bytes.eager");
              assertThat(team.allReduce(round, Op.SUM)).isEqualTo(3 * round);
              assertThat(world.counters()).containsEntry("bytes.eager", before);
            }
          }
        });
  }

  @Test
  void aSlotIsNotLentAgainWhileASlowRankHasYetToReadIt() {
    Simulation.ranks(3)
        .explore(
            5 * SEEDS,
            world -> {
              List<Communicator> teams = Stream.generate(world::duplicate).limit(2).toList();
              Communicator pair = world.split(world.rank() / 2, 0);
              for (int i = 0; i < teams.size(); i++) {
                long[] value = {world.rank() == 0 ? 10 + i : -1};
                teams.get(i).broadcast(Buffer.of(value), 0);
                assertThat(value).containsExactly(10 + i);
                teams.get(i).close();
                try (Communicator next = pair.duplicate()) {
                  assertThat(next.allReduce(7L, Op.SUM)).isEqualTo(7L * next.size());
                }
              }
            });
  }

  @Test
  void pendingCallsOfEitherKindEndInAnyOrder() {
    Simulation.ranks(3)
        .explore(
            2 * SEEDS,
            world -> {
              var values = new ArrayList<long[]>();
              var pending = new ArrayList<Request>();
              for (int i = 0; i < 9; i++) {
                values.add(new long[i % 4 == 2 ? 1500 : 1]);
                Arrays.fill(values.getLast(), i + world.rank());
                Buffer buffer = Buffer.of(values.getLast());
                pending.add(
                    i % 3 == 0 ? world.ibroadcast(buffer, 1) : world.iallReduce(buffer, Op.SUM));
              }
              Request.awaitAll(pending.reversed());
              for (int i = 0; i < 9; i++) {
                assertThat(values.get(i)).containsOnly(i % 3 == 0 ? i + 1 : 3 * i + 3);
              }
            });
  }

  /** The raw bits of all that this rank gets. */
  private static List<Long> allKinds(Communicator world) {
    int ranks = world.size();
    var random = new SplittableRandom(world.rank());
    var results = new ArrayList<Long>();
    for (int count : new int[] {1, 5, 6, 64}) {
      double[] terms = random.doubles(count).map(x -> Math.tan(3 * x) * 1e8).toArray();
      var sums = new double[count];
      world.allReduce(Buffer.of(terms), Buffer.of(sums), Op.SUM);
      world.reduce(Buffer.of(terms), Buffer.of(terms), Op.SUM, count % ranks);
      world.broadcast(Buffer.of(terms), count % ranks);
      assertThat(terms).isEqualTo(sums);
      world.barrier();
      long[] maps = random.longs(2L * count).map(x -> x | 1).toArray();
      world.allReduce(Buffer.of(maps), COMPOSE);
      long[] all = random.longs((long) count * ranks).toArray();
      world.allToAll(Buffer.of(all), Buffer.of(all));
      LongStream.concat(LongStream.of(maps), LongStream.of(all)).forEach(results::add);
      world.allGather(Buffer.of(all).slice((long) world.rank() * count, count), Buffer.of(all));
      LongStream.concat(
              LongStream.of(all), DoubleStream.of(sums).mapToLong(Double::doubleToRawLongBits))
          .forEach(results::add);
    }
    return results;
  }
}
