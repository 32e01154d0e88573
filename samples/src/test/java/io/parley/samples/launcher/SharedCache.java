package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One start-up cache for all the JVMs that these tests start, made by the launcher itself. */
final class SharedCache {
  private static final Path DIRECTORY = Path.of("target", "start-up-cache").toAbsolutePath();

  /** The launcher removes that of the last build, whose name begins alike. */
  static final Path FILE = DIRECTORY.resolve("0-" + System.currentTimeMillis() + ".aot");

  private static boolean made;

  private SharedCache() {}

  /** The program of the job that makes it. */
  public static void main(String[] args) {}

  static synchronized List<String> jvmFlags() {
    if (!made) {
      made = true;
      make();
    }
    return flagsFor(FILE);
  }

  static List<String> flagsFor(Path cache) {
    return List.of("-XX:AOTCache=" + cache, "-Xlog:aot*=off,cds*=off", "-Dlauncher.cache=" + cache);
  }

  private static void make() {
    var command = new ArrayList<>(Launch.uncachedJava(Launch.LAUNCHER));
    command.add(1, "-Dlauncher.cache=" + FILE);
    command.addAll(List.of("run", "-n=1", SharedCache.class.getName()));
    try {
      Process launcher = new ProcessBuilder(command).redirectErrorStream(true).start();
      assertThat(launcher.inputReader().lines().toList())
          .singleElement()
          .asString()
          .contains("making the start-up cache");
      assertThat(launcher.onExit().join().exitValue()).isZero();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
