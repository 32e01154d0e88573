package io.parley.samples.commit;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.PeerFailedException;
import io.parley.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * One rank's part in a series of transactions. Rank 0 coordinates: it asks the others to prepare,
 * and commits only if all vote for that in time.
 */
final class TwoPhaseCommit {
  private static final int COORDINATOR = 0;
  private static final int PREPARE = 1;
  private static final int VOTE = 2;
  private static final int DECIDE = 3;

  /** How a transaction ended at one rank. */
  enum Outcome {
    COMMITTED,
    ABORTED,
    /**
     * The rank voted for it, and then lost the coordinator. Two-phase commit has no cure for that.
     */
    IN_DOUBT
  }

  private final Communicator world;
  private final Duration timeout;
  private final IntPredicate prepare;
  private final List<Request> lateVotes = new ArrayList<>();

  /** {@code prepare} gives this rank's vote on a transaction. The timeout is for each vote. */
  TwoPhaseCommit(Communicator world, Duration timeout, IntPredicate prepare) {
    this.world = world;
    this.timeout = timeout;
    this.prepare = prepare;
  }

  /** Every rank calls this for the same transactions, in the same order. */
  Outcome decide(int transaction) {
    return world.rank() == COORDINATOR ? coordinate(transaction) : participate(transaction);
  }

  /** Waits for the votes that came too late to count. Call it before closing the communicator. */
  void finish() {
    for (Request vote : lateVotes) {
      try {
        vote.await();
      } catch (PeerFailedException _) {
        // Its sender has died, and nobody needs it.
      }
    }
  }

  private Outcome coordinate(int transaction) {
    tellAll(Buffer.empty(), PREPARE);
    boolean commits = prepare.test(transaction);
    for (int rank = 1; rank < world.size(); rank++) {
      commits &= votesToCommit(rank);
    }
    tellAll(Buffer.of(new int[] {commits ? 1 : 0}), DECIDE);
    return commits ? Outcome.COMMITTED : Outcome.ABORTED;
  }

  private boolean votesToCommit(int rank) {
    int[] vote = {0};
    Request request = world.ireceive(Buffer.of(vote), rank, VOTE);
    try {
      request.await(timeout);
      return vote[0] == 1;
    } catch (DeadlineException _) {
      // The receive stays posted. If it were cancelled, the next transaction would get this vote.
      lateVotes.removeIf(Request::isDone);
      lateVotes.add(request);
      return false;
    } catch (PeerFailedException _) {
      return false;
    }
  }

  private void tellAll(Buffer message, int tag) {
    for (int rank = 1; rank < world.size(); rank++) {
      try {
        world.send(message, rank, tag);
      } catch (PeerFailedException _) {
        // A dead rank casts no vote, which aborts every later transaction.
      }
    }
  }

  private Outcome participate(int transaction) {
    int[] word = {0};
    boolean promised = false;
    try {
      world.receive(Buffer.empty(), COORDINATOR, PREPARE);
      promised = prepare.test(transaction);
      word[0] = promised ? 1 : 0;
      world.send(Buffer.of(word), COORDINATOR, VOTE);
      world.receive(Buffer.of(word), COORDINATOR, DECIDE);
      return word[0] == 1 ? Outcome.COMMITTED : Outcome.ABORTED;
    } catch (PeerFailedException _) {
      return promised ? Outcome.IN_DOUBT : Outcome.ABORTED;
    }
  }
}
