package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;

/**
 * Workers report in rounds. Bug: the rounds share a tag, so a fast worker is counted twice in one.
 */
final class RoundsOverlap extends Protocol {

  RoundsOverlap(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    for (int round = 0; round < 2; round++) {
      int tag = buggy ? 0 : round;
      if (world.rank() > 0) {
        send(world, world.rank(), 0, tag);
        continue;
      }
      int sum = 0;
      for (int i = 1; i < world.size(); i++) {
        sum += receive(world, ANY_SOURCE, tag).value();
      }
      assertThat(sum).as("the sum of a round").isEqualTo(world.size() * (world.size() - 1) / 2);
    }
  }
}
