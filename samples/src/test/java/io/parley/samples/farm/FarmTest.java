package io.parley.samples.farm;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Parley;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FarmTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void theCountIsThePublishedOneWithAnyNumberOfWorkers(int ranks) {
    Parley.run(
        ranks,
        world -> {
          if (world.rank() == 0) {
            assertThat(Farm.coordinate(world, 100_000)).isEqualTo(new Farm.Result(9592, 99_991));
          } else {
            Farm.work(world);
          }
        });
  }
}
