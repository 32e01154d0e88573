package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;

/**
 * Rank 0 configures the last rank, and then sends work that passes many times between the others
 * before it gets there. Bug: the last rank trusts that the configuration comes first.
 */
final class OvertakenSetup extends Protocol {

  private static final int CONFIGURATION = 0;
  private static final int WORK = 1;
  private static final int LAPS = 6;

  OvertakenSetup(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    int last = world.size() - 1;
    if (world.rank() == last) {
      assertThat(receive(world, buggy ? ANY_SOURCE : 0, ANY_TAG).tag())
          .as("the first message")
          .isEqualTo(CONFIGURATION);
      receive(world, ANY_SOURCE, WORK);
      return;
    }
    if (world.rank() == 0) {
      send(world, 0, last, CONFIGURATION);
    }
    for (int lap = 0; lap < LAPS; lap++) {
      if (world.rank() > 0 || lap > 0) {
        receive(world, (world.rank() + last - 1) % last, WORK);
      }
      boolean ends = world.rank() == last - 1 && lap == LAPS - 1;
      send(world, lap, ends ? last : (world.rank() + 1) % last, WORK);
    }
  }
}
