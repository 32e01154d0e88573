package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a failing seed again with ever fewer of its choices, as long as it fails in the same way.
 */
final class Reducer {
  private static final int MAX_RUNS = 150;
  private static final long MAX_STEPS = 1_000_000;

  /** The other limits give the same result on every machine. This one is for slow programs. */
  private static final Duration MAX_TIME = Duration.ofSeconds(10);

  /** How far a reduction got. */
  enum Verdict {
    /** Each choice that is left was found to be needed. */
    MINIMAL,
    PARTIAL,
    /** The run was too long to repeat, or its failure depends on real time. */
    NOT_TRIED,
    /** The same choices gave another outcome. */
    UNREPEATABLE
  }

  private final Setup setup;
  private final long seed;
  private final Supplier<Subject> subjects;
  private final @Nullable String signature;
  private final long beganNs = System.nanoTime();
  private Run.Result best;
  private int runs;
  private long steps;

  Reducer(Setup setup, long seed, Supplier<Subject> subjects, Run.Result failed) {
    this.signature = requireNonNull(failed.problem).signature();
    // Without a fault that it counts on, a program may run for ever.
    this.setup =
        setup.with(new Setup.MaxSteps(Math.min(setup.maxSteps(), 30 * failed.steps + 20_000)));
    this.seed = seed;
    this.subjects = subjects;
    this.best = failed;
  }

  /** The simplest run found that fails as the first did. */
  Run.Result best() {
    return best;
  }

  Verdict reduce() {
    if (signature == null || !mayRun()) {
      return Verdict.NOT_TRIED;
    }
    if (!failsWith(best.choices.made())) {
      return Verdict.UNREPEATABLE;
    }
    // Most failures need either no timing or no stall, so whole kinds go first.
    for (Choice.Kind kind : Choice.Kind.values()) {
      List<Choice> made = best.choices.made();
      List<Choice> rest = made.stream().filter(choice -> choice.kind() != kind).toList();
      if (rest.size() < made.size() && mayRun()) {
        failsWith(rest);
      }
    }
    for (int chunk = Math.max(1, best.choices.made().size() / 2);
        ;
        chunk = Math.max(1, chunk / 2)) {
      boolean shrunk = dropChunks(chunk);
      if (!mayRun()) {
        return Verdict.PARTIAL;
      }
      if (chunk == 1 && !shrunk) {
        return Verdict.MINIMAL;
      }
    }
  }

  /** From the end, where the faults and stalls are, which matter most to a reader. */
  private boolean dropChunks(int chunk) {
    boolean shrunk = false;
    for (int end = best.choices.made().size();
        end > 0 && mayRun();
        end = Math.min(end - chunk, best.choices.made().size())) {
      var rest = new ArrayList<>(best.choices.made());
      rest.subList(Math.max(0, end - chunk), end).clear();
      shrunk |= failsWith(rest);
    }
    return shrunk;
  }

  private boolean mayRun() {
    return runs < MAX_RUNS
        && steps + best.steps <= MAX_STEPS
        && System.nanoTime() - beganNs < MAX_TIME.toNanos()
        && !Thread.currentThread().isInterrupted();
  }

  private boolean failsWith(List<Choice> kept) {
    Run.Result result = Run.of(setup, seed, Set.copyOf(kept), subjects.get());
    runs++;
    steps += result.steps;
    boolean same = result.problem != null && Objects.equals(result.problem.signature(), signature);
    if (same) {
      best = result;
    }
    return same;
  }
}
