package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;

/** Explains a failed run. */
final class Report {
  private static final int SHOWN_LINES = 40;
  private static final int SHOWN_UNMATCHED = 10;
  private static final int SHOWN_NEEDS = 8;

  /** Nobody would copy the code of a reduced run with more choices. */
  private static final int MAX_ENCODED_CHOICES = 40;

  private final StringBuilder text = new StringBuilder();

  private Report() {}

  /** {@code replay} is the code that runs the seed again. */
  static AssertionError of(
      Setup setup, long seed, String replay, Run.Result failed, Reducer.Verdict verdict) {
    Problem problem = requireNonNull(failed.problem);
    var report = new Report();
    report.line("seed " + seed + ": " + problem.description() + "\n");
    report.line("Replay: " + replay);
    report.line("Or, with no edit: -D" + Replay.PROPERTY + "=" + seed);
    report.addReduction(seed, failed.choices, verdict);
    if (failed.timeoutCutIn && setup.allowsStalls()) {
      report.line(
          "A timeout fired because a rank or link was held back, as a pause or a slow network can"
              + " do. If that timeout is only a safety net, use withoutStalls(), or stalls = false"
              + " in @ParleyTest.");
    }
    if (failed.tuning.eagerLimit() >= 0) {
      report.line(
          "With this seed, sends of up to %s bytes are buffered, within %s bytes of credit."
              .formatted(failed.tuning.eagerLimit(), failed.tuning.creditBytes()));
    }
    report.addHistory(failed.history());
    return new AssertionError(report.text.toString(), problem.cause());
  }

  private void addReduction(long seed, Choices choices, Reducer.Verdict verdict) {
    if (verdict == Reducer.Verdict.UNREPEATABLE) {
      line(
          "This seed did not fail in the same way again, so the run is not reduced. Does the"
              + " program keep state between runs, or use a clock or random numbers? verify makes a"
              + " fresh Scenario for each run.");
    } else if (verdict != Reducer.Verdict.NOT_TRIED) {
      List<String> needs = choices.describe();
      String listed =
          String.join("; ", needs.subList(0, Math.min(needs.size(), SHOWN_NEEDS)))
              + (needs.size() > SHOWN_NEEDS
                  ? "; and " + (needs.size() - SHOWN_NEEDS) + " more"
                  : "");
      if (needs.isEmpty()) {
        line("Reduced: it fails with no stall, fault or reordering.");
      } else {
        line(
            (verdict == Reducer.Verdict.MINIMAL
                    ? "Reduced to what it needs: "
                    : "Partly reduced, to: ")
                + listed
                + ".");
      }
      if (choices.made().size() <= MAX_ENCODED_CHOICES) {
        line(
            "The reduced run alone, for a debugger: -D"
                + Replay.PROPERTY
                + "="
                + Replay.encode(seed, choices.made()));
      }
    }
  }

  private void addHistory(List<Happening> all) {
    if (!all.isEmpty()) {
      // Unmatched messages come last, and must not crowd out what happened.
      List<Happening> past =
          all.stream()
              .takeWhile(item -> !(item instanceof Sent message) || message.matched)
              .toList();
      int end = Math.min(all.size(), Math.max(SHOWN_LINES, past.size() + SHOWN_UNMATCHED));
      List<Happening> shown = all.subList(Math.max(0, end - SHOWN_LINES), end);
      line(
          shown.size() < all.size()
              ? "\nThe last " + shown.size() + " of " + all.size() + " messages and events:"
              : "\nMessages:");
      Exchange.lines(shown).forEach(item -> line("  " + item));
      text.append('\n').append(Exchange.mermaid(shown, true));
    }
  }

  private void line(String line) {
    text.append(line).append('\n');
  }
}
