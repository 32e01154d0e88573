package io.parley.internal.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Copies and reductions are right however the JIT compiles them. What it makes of them depends on
 * all that a JVM has run before, so each seed gets its own, where {@code -Xbatch} makes the order
 * of compilations repeatable. {@code -Dcompiled.seeds=1000} makes a long run.
 */
class CompiledCodeTest {
  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("compiled.seeds", 2));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noByteIsWrongAfterPhasesOfMixedMemory(int seed, @TempDir Path directory) throws Exception {
    Path output = directory.resolve("output");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xbatch",
                "-cp",
                System.getProperty("java.class.path"),
                CompiledPhases.class.getName(),
                Integer.toString(seed))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = jvm.waitFor();
      assertThat(status).as("seed %d: %s", seed, Files.readString(output)).isZero();
    } finally {
      jvm.destroyForcibly();
    }
  }
}
