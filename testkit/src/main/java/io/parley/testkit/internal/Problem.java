package io.parley.testkit.internal;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a run failed.
 *
 * @param signature equal for two runs that failed in the same way; null if running again would not
 *     help
 */
record Problem(String description, @Nullable Throwable cause, @Nullable String signature) {
  static Problem of(String description) {
    return new Problem(description, null, description);
  }

  /** The same exception from the same place is the same failure, whatever numbers it quotes. */
  static Problem thrown(String description, Throwable cause) {
    // The frames beneath the program's differ between a run and its replay.
    List<StackTraceElement> place =
        Stream.of(cause.getStackTrace())
            .takeWhile(frame -> !frame.getClassName().equals(Run.class.getName()))
            .toList();
    return new Problem(description, cause, cause.toString().replaceAll("\\d+", "0") + place);
  }

  /** For what depends on real time, and not on the seed. */
  static Problem unrepeatable(String description) {
    return new Problem(description, null, null);
  }
}
