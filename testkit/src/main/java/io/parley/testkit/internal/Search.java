package io.parley.testkit.internal;

import io.parley.Program;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * Runs seeds until one fails, and then reduces and reports that one with an {@link AssertionError}.
 *
 * @param subjects gives what each run tests
 * @param replay gives the code that runs a seed again
 */
public record Search(Setup setup, Supplier<Subject> subjects, LongFunction<String> replay) {
  /** A search whose reports replay by {@code Simulation.run}. */
  public static Search of(Setup setup, Program program) {
    return new Search(setup, Subject.of(program), seed -> setup.code(seed) + ".run(program)");
  }

  public static Run.Result run(Setup setup, long seed, Program program) {
    return of(setup, program).run(seed);
  }

  /** Runs so many seeds, or only the one that the system property names. */
  public void explore(long first, int seeds) {
    Optional<Replay> requested = Replay.requested();
    if (requested.isPresent()) {
      run(requested.get().seed());
      return;
    }
    for (int i = 0; i < seeds; i++) {
      run(first + i);
    }
  }

  private Run.Result run(long seed) {
    Set<Choice> kept =
        Replay.requested().filter(asked -> asked.seed() == seed).map(Replay::kept).orElse(null);
    Run.Result result = Run.of(setup, seed, kept, subjects.get());
    if (result.problem == null) {
      return result;
    }
    var reducer = new Reducer(setup, seed, subjects, result);
    Reducer.Verdict verdict = kept == null ? reducer.reduce() : Reducer.Verdict.NOT_TRIED;
    throw Report.of(setup, seed, replay.apply(seed), reducer.best(), verdict);
  }
}
