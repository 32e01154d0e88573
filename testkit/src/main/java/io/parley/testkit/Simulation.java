package io.parley.testkit;

import static java.util.Objects.requireNonNull;

import io.parley.Program;
import io.parley.testkit.internal.Run;
import io.parley.testkit.internal.Scenario;

/**
 * Runs a program on Parley's real actors, with a simulated link, memory and clock. A seed decides
 * every order, delay, frame size and limit, so within a release one seed gives one run. Immutable.
 *
 * <p>A run fails, with an {@link AssertionError} that shows the exchange and how to replay it, on
 * an exception, a deadlock, a send buffer changed in flight, overlapping receive buffers, a message
 * never received, or a request never completed.
 *
 * <p>One rank runs at a time, so ranks must wait only in Parley's calls, and start no threads that
 * call Parley.
 */
public final class Simulation {
  private final Scenario scenario;
  private final long seed;

  private Simulation(Scenario scenario, long seed) {
    this.scenario = scenario;
    this.seed = seed;
  }

  /** A job of so many ranks, with seed 0 and no faults. */
  public static Simulation ranks(int ranks) {
    return new Simulation(Scenario.of(ranks), 0);
  }

  /** The seed of {@link #run}, and the first of {@link #explore}. */
  public Simulation seed(long first) {
    return new Simulation(scenario, first);
  }

  /** Every send waits for its receive, as a large one would. */
  public Simulation withoutBuffering() {
    return with(new Scenario.NoBuffering());
  }

  /** The rank dies at a point that the seed picks, at the latest when its program returns. */
  public Simulation kill(int rank) {
    return with(new Scenario.Kill(scenario.checkRank(rank)));
  }

  /** The link between two ranks breaks at a point that the seed picks, if they use it that long. */
  public Simulation breakLink(int rank, int other) {
    if (scenario.checkRank(rank) == scenario.checkRank(other)) {
      throw new IllegalArgumentException("a link joins two ranks, but both are " + rank);
    }
    return with(new Scenario.BreakLink(rank, other));
  }

  /** Some memory registrations fail. Messages must arrive all the same. */
  public Simulation failRegistrations() {
    return with(new Scenario.FailRegistrations());
  }

  /** Some gets and puts fail, and with each its send and its receive. */
  public Simulation failTransfers() {
    return with(new Scenario.FailTransfers());
  }

  /**
   * Runs the program once, and blocks until every rank has ended.
   *
   * @throws AssertionError if the run fails
   */
  public Trace run(Program program) {
    return new Trace(Run.of(scenario, seed, requireNonNull(program, "program")));
  }

  /**
   * Runs the program with so many consecutive seeds, one after the other.
   *
   * @throws AssertionError for the first seed that fails
   */
  public void explore(int seeds, Program program) {
    requireNonNull(program, "program");
    if (seeds < 1) {
      throw new IllegalArgumentException("explore takes at least 1 seed, not " + seeds);
    }
    for (int i = 0; i < seeds; i++) {
      Run.of(scenario, seed + i, program);
    }
  }

  /** The code that makes this simulation. */
  @Override
  public String toString() {
    return scenario.code(seed);
  }

  private Simulation with(Scenario.Twist twist) {
    return new Simulation(scenario.with(twist), seed);
  }
}
