package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.request.Tuning.Algorithms;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The checking program as real processes, through the launcher. */
@Tag("long")
class ProcessTest {
  @ParameterizedTest
  @EnumSource(names = {"SHORT", "LONG"})
  void processesMatchTheReferenceAndTheSimulatorsBits(
      Algorithms algorithms, @TempDir Path directory) throws Exception {
    var bits = new AtomicLong();
    Jobs.simulate(3, algorithms, Jobs.WHOLE, 0, world -> bits.set(Tour.sumBits(world, null)));
    String classPath = System.getProperty("java.class.path");
    Path out = directory.resolve("out.txt");
    Path err = directory.resolve("err.txt");
    Process launcher =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                classPath,
                "io.parley.internal.cli.Main",
                "run",
                "-n",
                "3",
                "-Dparley.collectives=" + algorithms.name().toLowerCase(Locale.ROOT),
                "-J-XX:TieredStopAtLevel=1",
                "--cp",
                classPath,
                Tour.class.getName())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(launcher.waitFor(Duration.ofSeconds(90))).as("ended").isTrue();
      assertThat(launcher.exitValue()).as(Files.readString(err)).isZero();
      assertThat(Files.readAllLines(out)).hasSize(3).containsOnly("checked " + bits);
    } finally {
      launcher.destroy(); // The launcher stops its ranks.
    }
  }
}
