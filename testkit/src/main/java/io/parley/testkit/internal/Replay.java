package io.parley.testkit.internal;

import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code -Dparley.testkit.seed} asks for: a seed, as in "12", or a reduced run of it, as in
 * "12:t0.1,s2.3".
 *
 * @param kept null for the whole run
 */
record Replay(long seed, @Nullable Set<Choice> kept) {
  static final String PROPERTY = "parley.testkit.seed";

  static Optional<Replay> requested() {
    return Optional.ofNullable(System.getProperty(PROPERTY))
        .map(String::strip)
        .filter(text -> !text.isEmpty())
        .map(Replay::decode);
  }

  static String encode(long seed, List<Choice> kept) {
    return kept.stream().map(Choice::encode).collect(Collectors.joining(",", seed + ":", ""));
  }

  private static Replay decode(String text) {
    String[] parts = text.split(":", 2);
    try {
      return new Replay(
          Long.parseLong(parts[0]),
          parts.length == 1
              ? null
              : Stream.of(parts[1].split(",", -1))
                  .filter(code -> !code.isEmpty())
                  .map(code -> Choice.decode(code).orElseThrow())
                  .collect(Collectors.toSet()));
    } catch (NumberFormatException | NoSuchElementException _) {
      throw new IllegalArgumentException(
          "-D"
              + PROPERTY
              + " takes a seed, such as 12, or a reduced run as a report prints it, not '"
              + text
              + "'");
    }
  }
}
