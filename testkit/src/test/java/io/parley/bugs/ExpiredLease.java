package io.parley.bugs;

import static io.parley.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import java.time.Duration;
import java.util.ArrayList;

/**
 * A server lends a counter to one client at a time, for 30 seconds. Bug: it accepts a write whose
 * lease has expired.
 */
final class ExpiredLease extends Protocol {

  private static final int ASK = 0;
  private static final int VALUE = 1;
  private static final int WRITE = 2;
  private static final int ACCEPTED = 3;
  private int counter;
  private int increments;

  ExpiredLease(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    if (world.rank() > 0) {
      send(world, 0, 0, ASK);
      send(world, receive(world, 0, VALUE).value() + 1, 0, WRITE);
      int accepted = receive(world, 0, ACCEPTED).value();
      increments += accepted;
      return;
    }
    var expired = new ArrayList<Integer>();
    for (int i = 1; i < world.size(); i++) {
      int holder = receive(world, ANY_SOURCE, ASK).source();
      send(world, counter, holder, VALUE);
      receiveWithin(world, holder, WRITE, Duration.ofSeconds(30))
          .ifPresentOrElse(write -> answer(world, write, true), () -> expired.add(holder));
    }
    expired.forEach(holder -> answer(world, receive(world, holder, WRITE), buggy));
  }

  private void answer(Communicator world, Word write, boolean accepts) {
    counter = accepts ? write.value() : counter;
    send(world, accepts ? 1 : 0, write.source(), ACCEPTED);
  }

  @Override
  public void check() {
    assertThat(counter).as("the counter").isEqualTo(increments);
  }
}
