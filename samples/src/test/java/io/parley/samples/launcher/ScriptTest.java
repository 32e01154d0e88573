package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/parley}, copied into a mock checkout with a mock Maven and mock JDKs. */
class ScriptTest {
  /** The mock build claims to begin then, so only a file that is dated later is newer. */
  private static final Instant BUILD_BEGAN = Instant.parse("2100-01-01T00:00:00Z");

  private final Map<String, String> environment = new HashMap<>();
  private Path directory;
  private Path checkout;

  @BeforeEach
  void mockCheckout(@TempDir Path temporary) throws IOException {
    directory = temporary.toRealPath();
    checkout = directory.resolve("my checkout");
    write(checkout.resolve("bin/parley"), Files.readString(Path.of("../bin/parley")));
    for (String file : List.of("pom.xml", "engine/pom.xml", "engine/src/main/A.java")) {
      write(checkout.resolve(file), "");
    }
    write(
        directory.resolve("tools/mvn"),
        """
        #!/bin/sh
        echo "mock build" && echo build >> builds
        sleep 0.2
        mkdir -p samples/target && cd samples/target && mkdir -p lib && touch parley-samples.jar lib/a.jar lib/b.jar
        printf lib/a.jar:lib/b.jar > class-path
        echo "2100-01-01 00:00:00 UTC" > build-began
        """);
    Files.createSymbolicLink(directory.resolve("tools/hop"), Path.of("../my checkout/bin/parley"));
    Files.createSymbolicLink(directory.resolve("link"), Path.of("tools/hop"));
    environment.put("PARLEY_CACHE", directory.resolve("cache").toString());
    environment.put("PATH", directory.resolve("tools") + ":" + System.getenv("PATH"));
    environment.put("JAVA_HOME", mockJdk("jdk 25", "25.0.1").toString());
  }

  @Test
  void buildsThenLaunchesThroughLinksAndSpaces() throws Exception {
    Outcome outcome = run("run", "two words", "");
    String target = checkout.resolve("samples/target").toString();
    assertThat(outcome.out().lines())
        .startsWith("jdk 25")
        .contains("-Dlauncher.testkit=" + target + "/parley-testkit.jar")
        .endsWith(
            "@/parley-samples.jar:@/lib/a.jar:@/lib/b.jar".replace("@", target),
            "io.parley.internal.cli.Main",
            "run",
            "two words",
            "");
    assertThat(outcome.err()).contains("mock build");
  }

  @Test
  void buildsAgainOnlyAfterASourceChanges() throws Exception {
    run();
    assertThat(run().err()).isEmpty();
    Files.setLastModifiedTime(
        checkout.resolve("engine/src/main/A.java"), FileTime.from(BUILD_BEGAN.plusSeconds(1)));
    assertThat(run().err()).contains("mock build");
  }

  @Test
  void theCacheIsUsedOnlyWhileTheJarsAreTheSame() throws Exception {
    Path cache = cacheNamedIn(run());
    assertThat(run().out()).doesNotContain("AOTCache");
    write(cache, "made");
    assertThat(run().out()).contains("-XX:AOTCache=" + cache);

    Path jar = checkout.resolve("samples/target/parley-samples.jar");
    for (String sameSize : List.of("one", "two")) {
      Files.setLastModifiedTime(Files.writeString(jar, sameSize), FileTime.fromMillis(0));
      Outcome outcome = run();
      assertThat(outcome.out()).doesNotContain("AOTCache");
      write(cacheNamedIn(outcome), "made");
    }

    environment.put("PARLEY_CACHE", "off");
    assertThat(run().out()).doesNotContain("AOTCache", "launcher.cache");
  }

  @Test
  void aBuildThatGivesTheSameJarsStillRenamesTheCache() throws Exception {
    Path cache = cacheNamedIn(run());
    write(checkout.resolve("samples/target/build-began"), "2100-01-01 00:00:01 UTC");
    assertThat(cacheNamedIn(run())).isNotEqualTo(cache);
  }

  @Test
  void anUnpackedArchiveLaunchesItsOwnJarsAndNeverBuilds() throws Exception {
    write(checkout.resolve("class-path"), "lib/a.jar");
    Outcome outcome = run();
    assertThat(outcome.out().lines())
        .contains("-Dlauncher.testkit=" + checkout + "/parley-testkit.jar")
        .contains("@/parley-samples.jar:@/lib/a.jar".replace("@", checkout.toString()));
    assertThat(outcome.err()).isEmpty();
  }

  @Test
  void aColonInThePathIsRefused() throws Exception {
    Path moved = Files.move(checkout, directory.resolve("a:b"));
    Files.createSymbolicLink(checkout, moved);
    Outcome outcome = run();
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("colon", moved.toString());
  }

  @Test
  void twoAtOnceBuildOnce() throws Exception {
    try (Launch first = start();
        Launch second = start()) {
      assertThat(first.finish("").status()).isZero();
      assertThat(second.finish("").status()).isZero();
    }
    assertThat(checkout.resolve("builds")).hasContent("build");
  }

  @Test
  void aFailedBuildLaunchesNothing() throws Exception {
    write(directory.resolve("tools/mvn"), "#!/bin/sh\necho does not compile\nexit 1\n");
    Outcome outcome = run();
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err()).contains("does not compile", "the build failed");
  }

  @Test
  void anOldJavaHomeIsPassedOver() throws Exception {
    environment.put("JAVA_HOME", mockJdk("jdk 17", "17.0.9").toString());
    Files.createSymbolicLink(
        directory.resolve("tools/java"), mockJdk("jdk 26", "26").resolve("bin/java"));
    assertThat(run().out()).startsWith("jdk 26\n");
  }

  @Test
  void anOldJdkThatWasAskedForIsRefused() throws Exception {
    environment.put("PARLEY_JAVA_HOME", mockJdk("jdk 8", "1.8.0_402").toString());
    Outcome outcome = run();
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("PARLEY_JAVA_HOME", "JDK 25", "https://adoptium.net");
  }

  private static Path cacheNamedIn(Outcome outcome) {
    return Path.of(outcome.out().replaceFirst("(?s).*-Dlauncher.cache=([^\\n]*).*", "$1"));
  }

  /** Its java prints the JDK's name, and then its arguments. */
  private Path mockJdk(String name, String version) throws IOException {
    Path home = directory.resolve(name);
    write(home.resolve("release"), "JAVA_VERSION=\"" + version + "\"\n");
    write(home.resolve("bin/javac"), "");
    write(home.resolve("bin/java"), "#!/bin/sh\nprintf '%s\\n' '" + name + "' \"$@\"\n");
    return home;
  }

  private Outcome run(String... arguments) throws Exception {
    try (Launch launch = start(arguments)) {
      return launch.finish("");
    }
  }

  private Launch start(String... arguments) throws IOException {
    var command = new ProcessBuilder("./link").directory(directory.toFile());
    command.command().addAll(List.of(arguments));
    command.environment().remove("PARLEY_JAVA_HOME");
    command.environment().putAll(environment);
    return new Launch(command);
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
