package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.PeerFailedException;
import io.parley.testkit.Simulation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class ManyRanksTest {
  @Test
  @Tag("long")
  void fourThousandRanksPassAnAllReduce() {
    Simulation.ranks(4096)
        .run(
            world ->
                assertThat(world.allReduce((long) world.rank(), Op.SUM))
                    .isEqualTo(4096L * 4095 / 2));
  }

  /** In a large job, such news spreads only once nothing else moves. */
  @Test
  void aRankHearsThatAStrangerHasClosed() {
    Simulation.ranks(70)
        .run(
            world -> {
              if (world.rank() == 0) {
                assertThatThrownBy(() -> world.receive(Buffer.empty(), Communicator.ANY_SOURCE, 7))
                    .isInstanceOf(PeerFailedException.class);
              }
            });
  }
}
