package io.parley.samples.commit;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.WholeNumber;
import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Runs transactions of which one is refused and one is late, and checks that all ranks agree. */
@Command(
    name = "commit",
    description = "Decide transactions by two-phase commit, with a refusal and a late vote.",
    footer = "%nExample:%n  parley sample commit -n 4 --transactions 8")
public final class Commit {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private static final int REFUSED = 2;
  private static final int LATE = 4;

  @Option(
      names = "--transactions",
      paramLabel = "COUNT",
      converter = Count.class,
      description = "How many to decide (default: ${DEFAULT-VALUE}).")
  int transactions = 6;

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Commit(), args).run());
  }

  private int run() {
    try (Communicator world = Parley.init()) {
      // A rank that is still starting up would miss the first vote.
      world.barrier();
      var protocol = new TwoPhaseCommit(world, TIMEOUT, transaction -> prepare(world, transaction));
      boolean agreed = true;
      for (int transaction = 1; transaction <= transactions; transaction++) {
        TwoPhaseCommit.Outcome outcome = protocol.decide(transaction);
        long commits =
            world.allReduce(outcome == TwoPhaseCommit.Outcome.COMMITTED ? 1L : 0L, Op.SUM);
        agreed &= commits == 0 || commits == world.size();
        if (world.rank() == 0) {
          System.out.printf(
              Locale.ROOT,
              "Transaction %d: %s; %d of %d ranks committed%n",
              transaction,
              outcome,
              commits,
              world.size());
        }
      }
      protocol.finish();
      if (world.rank() == 0) {
        System.out.println(
            "All ranks agree on every transaction: " + (agreed ? "PASSED" : "FAILED"));
      }
      return agreed ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }

  /** The last rank refuses one transaction, and oversleeps the vote on another. */
  private static boolean prepare(Communicator world, int transaction) {
    boolean last = world.rank() == world.size() - 1;
    if (last && transaction == LATE) {
      try {
        Thread.sleep(TIMEOUT.plusMillis(300));
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
    return !(last && transaction == REFUSED);
  }

  static final class Count extends WholeNumber {
    Count() {
      super(1, 10_000);
    }
  }
}
