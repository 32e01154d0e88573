package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A command under test, as a real process. Closing it kills whatever is left of it. */
public final class Launch implements AutoCloseable {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  static final String LAUNCHER = "io.parley.internal.cli.Main";

  private static final Duration LIMIT = Duration.ofSeconds(90);

  /** What a command left when it ended. */
  public record Outcome(int status, String out, String err) {}

  private final Process process;
  private final Path out;
  private final Path err;
  private final List<ProcessHandle> family = new ArrayList<>();
  private Duration limit = LIMIT;

  /** Output goes to files in the command's directory, so no pipe can fill up. */
  Launch(ProcessBuilder command) throws IOException {
    out = Files.createTempFile(command.directory().toPath(), "out", ".txt");
    err = Files.createTempFile(command.directory().toPath(), "err", ".txt");
    // A JVM announces these on standard error.
    command.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** Starts the launcher on the tests' class path, since {@code bin/parley} might start Maven. */
  static Launch parley(Path directory, String... arguments) throws IOException {
    var command = new ArrayList<>(java(LAUNCHER));
    command.addAll(List.of(arguments));
    return new Launch(new ProcessBuilder(command).directory(directory.toFile()));
  }

  /** The command that runs a main class on the tests' class path, from the start-up cache. */
  static List<String> java(String mainClass) {
    var command = new ArrayList<>(uncachedJava(mainClass));
    command.addAll(1, SharedCache.jvmFlags());
    return command;
  }

  static List<String> uncachedJava(String mainClass) {
    // A cache needs its jars to come first.
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .sorted(Comparator.comparing(entry -> !entry.endsWith(".jar")))
            .collect(Collectors.joining(File.pathSeparator));
    return List.of(
        JAVA,
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-cp",
        classPath,
        mainClass);
  }

  /** Runs the launcher to its end. */
  public static Outcome runParley(Path directory, String... arguments) throws Exception {
    try (Launch launch = parley(directory, arguments)) {
      return launch.finish("");
    }
  }

  static void eventually(String what, Callable<Boolean> condition) throws Exception {
    long deadlineNs = System.nanoTime() + LIMIT.toNanos();
    while (!condition.call()) {
      assertThat(System.nanoTime() - deadlineNs).as("waiting until " + what).isNegative();
      Thread.sleep(20);
    }
  }

  /** A zombie has no command, and in a container nobody may ever reap it. */
  static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Waits for so many lines of output, and notes the processes that are running by then. */
  List<String> awaitLines(int count) throws Exception {
    try {
      eventually(count + " lines", () -> !process.isAlive() || lines().size() >= count);
    } catch (AssertionError late) {
      throw new AssertionError("it printed " + lines() + " and said: " + errors(), late);
    }
    process.descendants().forEach(family::add);
    assertThat(lines()).as(Files.readString(err)).hasSize(count);
    return lines();
  }

  String errors() throws IOException {
    return Files.readString(err);
  }

  /** Gives it this much longer to finish. */
  void allow(Duration more) {
    limit = limit.plus(more);
  }

  List<ProcessHandle> family() {
    return family;
  }

  /** The whole of its standard input. */
  void give(String input) throws IOException {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(StandardCharsets.UTF_8));
    }
  }

  Outcome finish(String input) throws Exception {
    give(input);
    assertThat(process.waitFor(limit)).as("ended; it said: " + Files.readString(err)).isTrue();
    return new Outcome(process.exitValue(), Files.readString(out), Files.readString(err));
  }

  @Override
  public void close() throws InterruptedException {
    process.descendants().forEach(family::add);
    process.destroy(); // Lets a launcher remove its job directory.
    try {
      process.waitFor(Duration.ofSeconds(10));
    } finally {
      // A test that has timed out is interrupted.
      process.destroyForcibly();
      family.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private List<String> lines() throws IOException {
    return Files.readAllLines(out);
  }
}
