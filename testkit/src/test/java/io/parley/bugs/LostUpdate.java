package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Window;

/**
 * Each rank adds one to a counter in a window. Bug: it lets go of the lock between reading and
 * writing.
 */
final class LostUpdate extends Protocol {

  private final long[] counter = {0};

  LostUpdate(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    try (Window window = world.expose(Buffer.of(world.rank() == 0 ? counter : new long[1]))) {
      long[] value = {0};
      window.lock(0);
      window.get(Buffer.of(value), 0, 0);
      window.flush(0);
      if (buggy) {
        window.unlock(0);
        window.lock(0);
      }
      value[0]++;
      window.put(Buffer.of(value), 0, 0);
      window.unlock(0);
    }
  }

  @Override
  public void check() {
    assertThat(counter).as("the counter").containsExactly(2);
  }
}
