package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.parley.Program;
import io.parley.testkit.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gets the report of a simulation that must fail. */
final class Reports {
  private static final Pattern PLACE =
      Pattern.compile("io\\.parley\\.simulation\\.[\\w$.]+\\((\\w+\\.java):(\\d+)\\)");

  private Reports() {}

  /** Each place is replaced by the code on its line, so that a test can say which line it means. */
  static String reportOf(Simulation simulation, Program program) {
    AssertionError failure =
        catchThrowableOfType(AssertionError.class, () -> simulation.explore(100, program));
    assertThat(failure).as("the failure of %s", simulation).isNotNull();
    return PLACE
        .matcher(failure.getMessage())
        .replaceAll(
            place ->
                Matcher.quoteReplacement(
                    "`" + line(place.group(1), Integer.parseInt(place.group(2))) + "`"));
  }

  private static String line(String file, int number) {
    try {
      return Files.readAllLines(Path.of("src/test/java/io/parley/simulation", file))
          .get(number - 1)
          .strip();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
