package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;

/**
 * Rank 0 stops the workers once both say that they are idle. Bug: a worker says so while a job that
 * it passed on is still on its way.
 */
final class EarlyTermination extends Protocol {

  private static final int JOB = 0;
  private static final int TAKEN = 1;
  private static final int IDLE = 2;
  private static final int STOP = 3;
  private int jobsDone;

  EarlyTermination(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    switch (world.rank()) {
      case 0 -> {
        receive(world, 1, IDLE);
        send(world, 0, 2, IDLE);
        receive(world, 2, IDLE);
        send(world, 0, 2, STOP);
      }
      case 1 -> {
        post(world, 0, 2, JOB);
        if (!buggy) {
          receive(world, 2, TAKEN);
        }
        send(world, 0, 0, IDLE);
      }
      default -> work(world);
    }
  }

  private void work(Communicator world) {
    for (Word word = receive(world, ANY_SOURCE, ANY_TAG);
        word.tag() != STOP;
        word = receive(world, ANY_SOURCE, ANY_TAG)) {
      jobsDone += word.tag() == JOB ? 1 : 0;
      post(world, 0, word.source(), word.tag() == JOB ? TAKEN : IDLE);
    }
  }

  @Override
  public void check() {
    assertThat(jobsDone).as("the jobs done").isOne();
  }
}
