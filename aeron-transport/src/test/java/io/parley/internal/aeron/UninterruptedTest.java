package io.parley.internal.aeron;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class UninterruptedTest {
  private static final int RECOVERED = 42;

  @Test
  @Timeout(60)
  void workThatLeavesTheHeapFullFailsItsCallerAndDoesNotHang() throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx16m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                FillsTheHeap.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(process.waitFor(30, TimeUnit.SECONDS)).as("it has ended").isTrue();
      assertThat(process.exitValue()).isEqualTo(RECOVERED);
    } finally {
      process.destroyForcibly();
    }
  }

  static final class FillsTheHeap {
    private record Ballast(Ballast rest) {}

    private static Ballast ballast;

    public static void main(String[] args) {
      try {
        Uninterrupted.run(FillsTheHeap::fill);
      } catch (Throwable _) {
        ballast = null;
        System.exit(RECOVERED);
      }
    }

    private static void fill() {
      while (true) {
        ballast = new Ballast(ballast);
      }
    }
  }
}
