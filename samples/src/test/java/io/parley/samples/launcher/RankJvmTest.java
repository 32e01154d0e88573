package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JVM flags that the launcher gives a rank. */
class RankJvmTest {
  @TempDir Path directory;

  static final class Reporter {
    private Reporter() {}

    static void main() {
      ManagementFactory.getRuntimeMXBean().getInputArguments().forEach(System.out::println);
    }
  }

  @Test
  void noneSteersTheCompilerAndTheUsersOwnComeLast() throws Exception {
    Launch.Outcome outcome =
        Launch.runParley(directory, "run", "-n=1", "-J-XX:+UseTLAB", Reporter.class.getName());
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out().lines().filter(flag -> flag.startsWith("-XX:")).toList())
        .noneMatch(flag -> flag.contains("Compile") || flag.contains("Tier"))
        .endsWith("-XX:+UseTLAB");
  }
}
