package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.request.Tuning.Algorithms;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every algorithm against the naive reference. */
class ReferenceTest {
  private static final int SEEDS = Integer.getInteger("collectives.seeds", 4);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
  void everyCollectiveMatchesTheReferenceInTheSimulator(int ranks) {
    for (Algorithms algorithms : Algorithms.values()) {
      for (int i = 0; i < SEEDS; i++) {
        long seed = 1001L * ranks + algorithms.name().hashCode() + i;
        boolean small = i % 2 == 0;
        Jobs.simulate(
            ranks,
            algorithms,
            small ? 100 : Jobs.WHOLE,
            seed,
            world -> Tour.run(world, seed, small ? 40 : 300, null));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"SHORT, auto, 5", "LONG, auto, 6", "AUTO, auto, 3", "SHORT, ipc, 4", "LONG, ipc, 3"})
  void everyCollectiveMatchesTheReferenceOnThreads(Algorithms algorithms, String link, int ranks) {
    Jobs.onThreads(ranks, algorithms, link, world -> Tour.inEveryMemory(world, 10L * ranks));
  }

  @ParameterizedTest
  @EnumSource(Type.class)
  void everyOperatorMatchesTheReference(Type type) {
    for (Algorithms algorithms : Jobs.FORCED) {
      Jobs.simulate(
          3,
          algorithms,
          100,
          type.name().hashCode(),
          world -> {
            for (Rule rule : Rule.values()) {
              for (Call call : Call.values()) {
                if (call.reduces() && rule.takes(type)) {
                  new Trial(
                          world,
                          new Trial.Spec(call, type, rule, 7, 1, rule.name().hashCode()),
                          null)
                      .start()
                      .verify();
                }
              }
            }
          });
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SHORT", "LONG"})
  void sumsHaveTheSameBitsWhateverTheTimingLinkOrMemory(Algorithms algorithms) {
    Set<Long> hashes = ConcurrentHashMap.newKeySet();
    for (int seed = 0; seed < 8; seed++) {
      Jobs.simulate(
          5,
          algorithms,
          seed % 2 == 0 ? 1000 : Jobs.WHOLE,
          seed,
          world -> hashes.add(Tour.sumBits(world, null)));
    }
    for (String link : List.of("auto", "ipc")) {
      Jobs.onThreads(
          5,
          algorithms,
          link,
          world -> {
            try (Arena plain = Arena.ofShared();
                Arena mapped = world.newArena()) {
              Arrays.asList(null, plain, mapped)
                  .forEach(arena -> hashes.add(Tour.sumBits(world, arena)));
            }
          });
    }
    assertThat(hashes).hasSize(1);
  }
}
