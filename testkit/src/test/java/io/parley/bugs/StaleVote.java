package io.parley.bugs;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import java.time.Duration;

/**
 * Two-phase commit. Bug: a vote that comes after its timeout is counted in the next transaction.
 */
final class StaleVote extends Protocol {

  private static final int PREPARE = 1;
  private static final int VOTE = 2;
  private static final int DECIDE = 3;

  StaleVote(boolean buggy) {
    super(buggy);
  }

  @Override
  public void run(Communicator world) {
    for (int transaction = 0; transaction < 2; transaction++) {
      int voteTag = buggy ? VOTE : 100 + transaction;
      if (world.rank() == 0) {
        coordinate(world, voteTag);
        continue;
      }
      receive(world, 0, PREPARE);
      int vote = transaction == 1 && world.rank() == 2 ? 0 : 1;
      post(world, vote, 0, voteTag);
      assertThat(receive(world, 0, DECIDE).value())
          .as("the decision, against my vote")
          .isLessThanOrEqualTo(vote);
    }
  }

  private static void coordinate(Communicator world, int voteTag) {
    int commit = 1;
    for (int rank = 1; rank < world.size(); rank++) {
      send(world, 0, rank, PREPARE);
    }
    for (int rank = 1; rank < world.size(); rank++) {
      commit &=
          receiveWithin(world, rank, voteTag, Duration.ofSeconds(1)).map(Word::value).orElse(0);
    }
    for (int rank = 1; rank < world.size(); rank++) {
      send(world, commit, rank, DECIDE);
    }
  }
}
