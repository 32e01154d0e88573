package io.parley.testkit;

import static java.util.Objects.requireNonNull;

import io.parley.Program;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import io.parley.testkit.internal.Subject;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * Runs a program on Parley's real actors, with a simulated link, memory and clock. A seed decides
 * every order, delay, frame size and limit, so within a release one seed gives one run. Immutable.
 *
 * <p>A run fails, with an {@link AssertionError} that shows the exchange and how to replay it, on
 * an exception, a deadlock, a livelock, a send buffer changed in flight, overlapping receive
 * buffers, a message never received, or a request never completed. A failing seed is run again, up
 * to 150 times, to leave out the stalls, faults and reorderings that its failure does not need.
 *
 * <p>Some seeds hold a rank or a link back until one of the program's timeouts fires, however long
 * that is. See {@link #withoutStalls}.
 *
 * <p>One rank runs at a time, so ranks must wait only in Parley's calls, and start no threads that
 * call Parley.
 */
public final class Simulation {
  private final Setup setup;
  private final long seed;

  private Simulation(Setup setup, long seed) {
    this.setup = setup;
    this.seed = seed;
  }

  /** A job of so many ranks, with seed 0 and no faults. */
  public static Simulation ranks(int ranks) {
    return new Simulation(Setup.of(ranks), 0);
  }

  /** The seed of {@link #run}, and the first of {@link #explore}. */
  public Simulation seed(long first) {
    return new Simulation(setup, first);
  }

  /** Every send waits for its receive, as a large one would. */
  public Simulation withoutBuffering() {
    return with(new Setup.NoBuffering());
  }

  /** The rank dies at a point that the seed picks, at the latest when its program returns. */
  public Simulation kill(int rank) {
    return with(new Setup.Kill(setup.checkRank(rank)));
  }

  /** So many ranks die, besides any given to {@link #kill}. The seed picks who, and when. */
  public Simulation killAny(int count) {
    if (count < 0 || count > setup.ranks()) {
      throw new IllegalArgumentException(
          "killAny takes 0 to " + setup.ranks() + ", the number of ranks, not " + count);
    }
    return with(new Setup.KillAny(count));
  }

  /**
   * No rank or link is held back for long enough to fire a timeout. This is for a program whose
   * timeouts are only safety nets.
   */
  public Simulation withoutStalls() {
    return with(new Setup.WithoutStalls());
  }

  /** The programs may return with messages unreceived, and with the sends of those pending. */
  public Simulation allowUnreceived() {
    return with(new Setup.AllowUnreceived());
  }

  /**
   * A run that has not ended after so many steps fails as a livelock. The default is 2,000,000, or
   * 10,000 for each rank if that is more. A small message takes about 10.
   */
  public Simulation maxSteps(long steps) {
    if (steps < 1) {
      throw new IllegalArgumentException("maxSteps takes at least 1 step, not " + steps);
    }
    return with(new Setup.MaxSteps(steps));
  }

  /** The link between two ranks breaks at a point that the seed picks, if they use it that long. */
  public Simulation breakLink(int rank, int other) {
    if (setup.checkRank(rank) == setup.checkRank(other)) {
      throw new IllegalArgumentException("a link joins two ranks, but both are " + rank);
    }
    return with(new Setup.BreakLink(rank, other));
  }

  /** Some memory registrations fail. Messages must arrive all the same. */
  public Simulation failRegistrations() {
    return with(new Setup.FailRegistrations());
  }

  /** Some gets and puts fail, and with each its send and its receive. */
  public Simulation failTransfers() {
    return with(new Setup.FailTransfers());
  }

  /**
   * Runs the program once, and blocks until every rank has ended.
   *
   * @throws AssertionError if the run fails
   */
  public Trace run(Program program) {
    return new Trace(Search.run(setup, seed, requireNonNull(program, "program")));
  }

  /**
   * Runs the program with so many consecutive seeds, one after the other. {@code
   * -Dparley.testkit.seed=12} runs only that seed in their place.
   *
   * @throws AssertionError for the first seed that fails
   */
  public void explore(int seeds, Program program) {
    requireNonNull(program, "program");
    Search.of(setup, program).explore(seed, checkSeeds("explore", seeds));
  }

  /**
   * As {@link #explore}, with a new scenario for each run, whose check runs once all its ranks have
   * ended.
   *
   * @throws AssertionError for the first seed that fails
   */
  public void verify(int seeds, Supplier<? extends Scenario> scenario) {
    requireNonNull(scenario, "scenario");
    Supplier<Subject> subjects =
        () -> {
          Scenario fresh = requireNonNull(scenario.get(), "the supplier returned no scenario");
          return new Subject(fresh, fresh::check);
        };
    new Search(setup, subjects, failed -> setup.code(failed) + ".verify(1, scenario)")
        .explore(seed, checkSeeds("verify", seeds));
  }

  /** As {@link #explore}, for a caller that has its own way to replay a seed. */
  void explore(int seeds, Program program, LongFunction<String> replay) {
    new Search(setup, Subject.of(program), replay).explore(seed, seeds);
  }

  /** The code that makes this simulation. */
  @Override
  public String toString() {
    return setup.code(seed);
  }

  private Simulation with(Setup.Twist twist) {
    return new Simulation(setup.with(twist), seed);
  }

  private static int checkSeeds(String call, int seeds) {
    if (seeds < 1) {
      throw new IllegalArgumentException(call + " takes at least 1 seed, not " + seeds);
    }
    return seeds;
  }
}
