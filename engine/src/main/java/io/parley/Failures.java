package io.parley;

import java.util.ArrayList;
import java.util.List;

/**
 * The failures of a call that goes on after the first. One cause may fail any number of operations,
 * so only the first failure of each of a few causes is kept, and the rest are counted.
 */
final class Failures {
  private static final int MAX_CAUSES = 8;

  private final List<RuntimeException> kept = new ArrayList<>();
  private int omitted;

  /** Runs every step, and then throws the first failure. */
  static void runAll(List<Runnable> steps) {
    var failures = new Failures();
    for (Runnable step : steps) {
      try {
        step.run();
      } catch (RuntimeException failure) {
        failures.add(failure);
      }
    }
    failures.throwFirst();
  }

  void add(RuntimeException failure) {
    String reason = reasonOf(failure);
    if (kept.size() < MAX_CAUSES
        && kept.stream().noneMatch(other -> reasonOf(other).equals(reason))) {
      kept.add(failure);
    } else {
      omitted++;
    }
  }

  /** Does nothing if there was none. */
  void throwFirst() {
    if (kept.isEmpty()) {
      return;
    }
    RuntimeException first = kept.getFirst();
    kept.stream().skip(1).forEach(first::addSuppressed);
    if (omitted > 0) {
      var count = new ParleyException(omitted + " more failed, and are not shown", null);
      count.setStackTrace(new StackTraceElement[0]);
      first.addSuppressed(count);
    }
    throw first;
  }

  private static String reasonOf(RuntimeException failure) {
    return failure instanceof ParleyException own ? own.reason() : failure.toString();
  }
}
