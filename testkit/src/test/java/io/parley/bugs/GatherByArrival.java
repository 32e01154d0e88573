package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;

/** A root gathers by wildcard. Bug: it takes the order of arrival for that of the ranks. */
final class GatherByArrival extends Protocol {

  private final int[] results = new int[2];

  GatherByArrival(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    if (world.rank() > 0) {
      send(world, 10 * world.rank(), 0, 0);
      return;
    }
    for (int i = 0; i < results.length; i++) {
      Word word = receive(world, ANY_SOURCE, 0);
      results[buggy ? i : word.source() - 1] = word.value();
    }
  }

  @Override
  public void check() {
    assertThat(results).as("the results").containsExactly(10, 20);
  }
}
