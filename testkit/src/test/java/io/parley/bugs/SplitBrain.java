package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A backup takes over after three silent seconds. Bug: the store goes on accepting the writes of
 * the old primary, who was only slow.
 */
final class SplitBrain extends Protocol {

  private static final int PRIMARY = 0;
  private static final int BACKUP = 1;
  private static final int STORE = 2;
  private static final int WRITE = 0;
  private static final int DONE = 1;
  private static final int BEATS = 3;
  private final List<Integer> epochsWritten = new ArrayList<>();

  SplitBrain(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    switch (world.rank()) {
      case PRIMARY -> {
        for (int beat = 0; beat < BEATS; beat++) {
          post(world, beat, BACKUP, 0);
          send(world, 1, STORE, WRITE);
          receive(world, STORE, WRITE);
        }
        send(world, 0, STORE, DONE);
      }
      case BACKUP -> watch(world);
      default -> store(world);
    }
    world.barrier();
  }

  private static void watch(Communicator world) {
    int beats = 0;
    int misses = 0;
    while (beats < BEATS && misses < 3) {
      boolean heard = receiveWithin(world, PRIMARY, 0, Duration.ofSeconds(1)).isPresent();
      beats += heard ? 1 : 0;
      misses = heard ? 0 : misses + 1;
    }
    if (beats < BEATS) {
      send(world, 2, STORE, WRITE);
      receive(world, STORE, WRITE);
    }
    send(world, 0, STORE, DONE);
  }

  private void store(Communicator world) {
    for (int done = 0; done < 2; ) {
      Word word = receive(world, ANY_SOURCE, ANY_TAG);
      if (word.tag() == DONE) {
        done++;
        continue;
      }
      if (buggy || epochsWritten.isEmpty() || word.value() >= epochsWritten.getLast()) {
        epochsWritten.add(word.value());
      }
      send(world, 0, word.source(), WRITE);
    }
  }

  @Override
  public void check() {
    assertThat(epochsWritten).as("the epochs written").isSorted();
  }
}
