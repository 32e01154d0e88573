package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import java.time.Duration;

/**
 * A client asks a server for squares. Bug: it takes the late reply to one question for the reply to
 * the next.
 */
final class StaleReply extends Protocol {

  private static final int QUESTIONS = 3;

  StaleReply(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    for (int question = 1; question <= QUESTIONS; question++) {
      int replyTag = buggy ? 0 : question;
      if (world.rank() == 1) {
        int number = receive(world, 0, 0).value();
        post(world, number * number, 0, replyTag);
      } else {
        int square = question * question;
        post(world, question, 1, 0);
        receiveWithin(world, 1, replyTag, Duration.ofMinutes(5))
            .ifPresent(reply -> assertThat(reply.value()).as("the reply").isEqualTo(square));
      }
    }
  }
}
