package io.parley.samples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.parley.Parley;
import java.io.File;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StartupCacheTest {
  @TempDir Path directory;

  /** Prints where its classes came from. */
  static final class Reporter {
    private Reporter() {}

    public static void main(String[] args) {
      System.out.println(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0]);
      System.out.println(System.getProperty("java.vm.info").contains("sharing") + " " + replay());
    }

    /** The JVM hides this option unless it was unlocked, which only a rank with the cache does. */
    private static String replay() {
      try {
        return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .getVMOption("AOTReplayTraining")
            .getValue();
      } catch (IllegalArgumentException _) {
        return "hidden";
      }
    }
  }

  @BeforeEach
  void needsJars() {
    List<String> _ = SharedCache.jvmFlags();
    assumeTrue(
        Parley.class.getProtectionDomain().getCodeSource().getLocation().getPath().endsWith(".jar"),
        "a cache holds only jars, which 'mvn verify' makes and 'mvn test' does not");
  }

  @Test
  void ranksTakeItsClassesButNotItsProfiles() throws Exception {
    assertThat(SharedCache.FILE).isNotEmptyFile();
    assertThat(report(SharedCache.FILE, "-J-XX:TieredStopAtLevel=1"))
        .satisfiesExactly(
            first -> assertThat(first).endsWith(".jar"),
            sharing -> assertThat(sharing).isEqualTo("true false"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-J-Xshare:off", "-J-XX:+UseZGC", "-J-Xmx40g"})
  @Tag("long")
  void aRankThatCannotUseItRunsWithout(String flag) throws Exception {
    assertThat(report(SharedCache.FILE, flag)).hasSize(2);
  }

  @Test
  @Tag("long")
  void aDamagedOneBreaksNothing() throws Exception {
    try (InputStream whole = Files.newInputStream(SharedCache.FILE)) {
      for (byte[] damaged : List.of(whole.readNBytes(1 << 20), "junk".getBytes(UTF_8))) {
        assertThat(report(Files.write(directory.resolve("0-0.aot"), damaged), "-Da=b")).hasSize(2);
      }
    }
  }

  @Test
  void aProgramsOwnLibrariesStillComeFirst() throws Exception {
    Files.createFile(directory.resolve("simplelogger.properties"));
    assertThat(report(SharedCache.FILE, "--cp=" + directory).getFirst()).doesNotEndWith(".jar");
  }

  private List<String> report(Path cache, String option) throws Exception {
    var command = new ArrayList<>(Launch.uncachedJava(Launch.LAUNCHER));
    command.addAll(1, SharedCache.flagsFor(cache));
    command.addAll(List.of("run", "-n=1", option, Reporter.class.getName()));
    try (var launch = new Launch(new ProcessBuilder(command).directory(directory.toFile()))) {
      Launch.Outcome outcome = launch.finish("");
      assertThat(outcome.err()).isEmpty();
      assertThat(outcome.status()).isZero();
      return outcome.out().lines().toList();
    }
  }
}
