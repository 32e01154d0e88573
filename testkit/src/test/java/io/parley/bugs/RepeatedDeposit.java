package io.parley.bugs;

import static io.parley.Communicator.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import java.time.Duration;

/** A client repeats a deposit until it is acknowledged. Bug: the bank books a repeat again. */
final class RepeatedDeposit extends Protocol {

  private static final int DEPOSIT = 0;
  private static final int BOOKED = 1;
  private static final int DONE = 2;
  private int balance;

  RepeatedDeposit(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    if (world.rank() == 0) {
      do {
        post(world, 50, 1, DEPOSIT);
      } while (receiveWithin(world, 1, BOOKED, Duration.ofSeconds(2)).isEmpty());
      send(world, 0, 1, DONE);
      return;
    }
    boolean booked = false;
    for (Word word = receive(world, 0, ANY_TAG);
        word.tag() != DONE;
        word = receive(world, 0, ANY_TAG)) {
      balance += buggy || !booked ? word.value() : 0;
      booked = true;
      post(world, 0, 0, BOOKED);
    }
  }

  @Override
  public void check() {
    assertThat(balance).as("the balance").isEqualTo(50);
  }
}
