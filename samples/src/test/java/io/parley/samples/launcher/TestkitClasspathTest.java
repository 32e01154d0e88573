package io.parley.samples.launcher;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import io.parley.testkit.Simulation;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code parley classpath --testkit}. */
class TestkitClasspathTest {
  private static final String MAIN = "io.parley.internal.cli.Main";

  @TempDir Path directory;

  @Test
  @Tag("long")
  void plainJavaRunsASimulationWithNoFlagsAndNoJUnit() throws Exception {
    Path testkit =
        Path.of(Simulation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String launcher =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !Path.of(entry).equals(testkit) && !entry.endsWith("test-classes"))
            .filter(entry -> !entry.matches(".*/org/(junit|opentest4j)/.*"))
            .collect(joining(File.pathSeparator));
    String property = "-Dlauncher.testkit=" + testkit;
    String plain = java(property, "-cp", launcher, MAIN, "classpath").out().strip();
    String path = java(property, "-cp", launcher, MAIN, "classpath", "--testkit").out().strip();
    assertThat(path).isEqualTo(plain + File.pathSeparator + testkit);

    Files.writeString(
        directory.resolve("Sum.java"),
        """
        import io.parley.*;
        import io.parley.testkit.*;

        void main() {
          Simulation.ranks(3).run(world -> IO.println(world.allReduce(1L, Op.SUM)));
        }
        """);
    Outcome outcome = java("-cp", path, "Sum.java");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out().lines()).containsExactly("3", "3", "3");
  }

  @Test
  void aMissingTestkitIsAnError() throws Exception {
    Outcome outcome = Launch.runParley(directory, "classpath", "--testkit");
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains("the testkit is missing");
  }

  private Outcome java(String... arguments) throws Exception {
    var command =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.command().addAll(List.of(arguments));
    try (var launch = new Launch(command.directory(directory.toFile()))) {
      return launch.finish("");
    }
  }
}
