package io.parley.internal.launcher.process;

import io.parley.internal.launcher.program.ClassPath;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URLClassLoader;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The JDK's cache of loaded and linked classes, which cuts a rank's start to a third. {@code
 * bin/parley} names the file after the JDK and the jars, as {@code INSTALLATION-CONTENT.aot}, so a
 * stale one is never asked for. An empty file records that it could not be made.
 */
public record StartupCache(Path file) {
  /** JVM options that the JVM refuses beside a cache. */
  static final String CONFLICTING_OPTIONS = "-Xshare|-XX:.*(AOT|Archive|ClassList)";

  private static final String PROPERTY = "launcher.cache";
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final Duration KEPT = Duration.ofDays(30);

  /** One file from each library, and those by which a program chooses its logging. */
  private static final List<String> MARKERS =
      List.of(
          "io/parley/Parley.class",
          "io/aeron/Aeron.class",
          "org/agrona/BitUtil.class",
          "org/apache/pekko/Version.class",
          "scala/Option.class",
          "com/typesafe/config/Config.class",
          "picocli/CommandLine.class",
          "org/slf4j/Logger.class",
          "META-INF/services/org.slf4j.spi.SLF4JServiceProvider",
          "simplelogger.properties");

  /** The one that this JVM was told of, whether or not it exists. */
  public static Optional<StartupCache> named() {
    return Optional.ofNullable(System.getProperty(PROPERTY)).map(Path::of).map(StartupCache::new);
  }

  /** The cached jars must lead the class path, so the program must not bring its own of any. */
  static boolean suits(ClassPath program) throws IOException {
    try (URLClassLoader loader = program.openLoader(null)) {
      return MARKERS.stream().allMatch(marker -> loader.findResource(marker) == null);
    }
  }

  public boolean isReady() {
    return file.toFile().length() > 0;
  }

  /** A JVM that cannot use the file, as under another collector, silently does without. */
  public List<String> jvmFlags() {
    return List.of(
        "-XX:AOTCache=" + file,
        "-Xlog:aot*=off,cds*=off",
        // Compiled by the training run's profiles, a program's own loops over segments run ten
        // times
        // slower.
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-AOTReplayTraining");
  }

  /** The JVM option by which {@link #named} finds it. */
  public String naming() {
    return "-D" + PROPERTY + "=" + file;
  }

  /**
   * Makes the cache from a run of that main class, unless it exists or is being made. A failure
   * costs only speed.
   */
  public void prepare(Class<?> trainingRun) throws InterruptedException {
    if (Files.exists(file)) {
      return;
    }
    try {
      Files.createDirectories(
          file.resolveSibling(""),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      try (var channel =
              FileChannel.open(
                  file.resolveSibling("lock"),
                  StandardOpenOption.CREATE,
                  StandardOpenOption.WRITE);
          FileLock lock = channel.tryLock()) {
        if (lock != null && !Files.exists(file)) {
          System.err.println("parley: making the start-up cache, once (PARLEY_CACHE=off skips it)");
          removeOutdated();
          make(trainingRun);
        }
      }
    } catch (IOException | UnsupportedOperationException _) {
      // The home directory may be read-only or full.
    }
  }

  private void make(Class<?> trainingRun) throws IOException, InterruptedException {
    Path notes = file.resolveSibling(file.getFileName() + ".notes");
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    try {
      String configuration = "-XX:AOTConfiguration=" + notes;
      if (runJvm(trainingRun, "-XX:AOTMode=record", configuration)
          && runJvm(trainingRun, "-XX:AOTMode=create", configuration, "-XX:AOTCache=" + draft)) {
        try (var written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
          written.force(true);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } else {
        // After Ctrl-C the JVM is gone within this time, and the next run tries again.
        Thread.sleep(500);
        Files.createFile(file);
      }
    } finally {
      Files.deleteIfExists(notes);
      Files.deleteIfExists(draft);
    }
  }

  private static boolean runJvm(Class<?> trainingRun, String... flags)
      throws IOException, InterruptedException {
    var command = new ArrayList<>(Jvm.quietCommand());
    command.addAll(List.of(flags));
    // No machine code, since hosts with different processors may share a home directory.
    command.addAll(
        List.of(
            "-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTAdapterCaching", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", ClassPath.ofParley().jars().toString(), trainingRun.getName()));
    var builder =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD);
    builder.environment().keySet().removeAll(Jvm.OPTION_VARIABLES);
    builder.environment().remove("PARLEY_BIND_ADDRESS");
    Process jvm = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(jvm::destroyForcibly));
    try {
      return jvm.waitFor(LIMIT) && jvm.exitValue() == 0;
    } finally {
      jvm.destroyForcibly();
    }
  }

  /** This installation's earlier ones, and any that is old, since its installation may be gone. */
  private void removeOutdated() throws IOException {
    String installation = file.getFileName().toString().replaceFirst("-.*", "-");
    long oldMs = System.currentTimeMillis() - KEPT.toMillis();
    try (DirectoryStream<Path> caches =
        Files.newDirectoryStream(file.resolveSibling(""), "[0-9]*-[0-9]*.aot*")) {
      for (Path cache : caches) {
        if (cache.getFileName().toString().startsWith(installation)
            || Files.getLastModifiedTime(cache).toMillis() < oldMs) {
          Files.deleteIfExists(cache);
        }
      }
    }
  }
}
