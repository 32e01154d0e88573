package io.parley.samples.launcher;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a container gives by default: its own 64 MiB of {@code /dev/shm}, 64 KiB of locked memory,
 * one CPU, and a user who is not root and has no account. Its temporary directory is as small.
 */
final class Container implements AutoCloseable {
  static final String USER = "54321";

  private static final String MOUNT = "mount -t tmpfs -o size=64m,mode=1777 tmpfs ";

  private final Path directory;
  private final Path temporary;
  private final String classPath;

  /** Keeps the mounts, which go when it does. */
  private final Launch holder;

  Container(Path directory) throws Exception {
    this.directory = directory;
    this.temporary = Files.createDirectory(directory.resolve("tmp"));
    if (!"true".equals(System.getenv("CI"))) {
      assumeAvailable();
    }
    this.classPath = copyClassPath();
    String script = MOUNT + "/dev/shm && " + MOUNT + "tmp && echo mounted && exec cat";
    this.holder = start(List.of("unshare", "--mount", "sh", "-c", script));
    holder.awaitLines(1);
  }

  /** The command that runs a main class in here. */
  List<String> java(String mainClass, String... arguments) {
    var command = new ArrayList<>(Launch.uncachedJava(mainClass));
    command.set(command.indexOf("-cp") + 1, classPath);
    command.add(1, "-Djava.io.tmpdir=" + temporary);
    command.addAll(List.of(arguments));
    return command;
  }

  Launch run(List<String> program) throws IOException {
    var command = new ArrayList<String>();
    command.addAll(List.of("nsenter", "--mount", "--target=" + holder.handle().pid()));
    command.addAll(List.of("env", "--chdir=" + directory));
    command.addAll(confinement());
    command.addAll(program);
    return start(command);
  }

  /** One of its files, as seen from outside. */
  Path resolve(String path) {
    return Path.of("/proc/" + holder.handle().pid() + "/root" + path);
  }

  @Override
  public void close() throws InterruptedException {
    holder.close();
  }

  private void assumeAvailable() throws Exception {
    assumeTrue(System.getProperty("os.name").equals("Linux"), "a container needs Linux");
    String script =
        "unshare --mount "
            + MOUNT
            + "tmp && nsenter --version && "
            + String.join(" ", confinement())
            + " test -x \"$0\"";
    try (Launch probe = start(List.of("sh", "-c", script, Launch.JAVA))) {
      Outcome outcome = probe.finish("");
      assumeTrue(
          outcome.status() == 0,
          "a container needs root, util-linux and a JDK that any user can run: " + outcome.err());
    }
  }

  private static List<String> confinement() throws IOException {
    String cpu =
        Files.readString(Path.of("/proc/self/status"))
            .replaceFirst("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
    return List.of(
        "prlimit",
        "--memlock=65536",
        "taskset",
        "--cpu-list",
        cpu,
        "setpriv",
        "--reuid=" + USER,
        "--regid=" + USER,
        "--clear-groups");
  }

  /** The original may lie in a home directory that the user cannot enter. */
  private String copyClassPath() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    var copies = new ArrayList<String>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path from = Path.of(entry);
      if (!entry.isEmpty() && Files.exists(from)) {
        Path to = directory.resolve(copies.size() + "-" + from.getFileName());
        try (Stream<Path> files = Files.walk(from)) {
          for (Path file : files.toList()) {
            Path copy = Files.copy(file, to.resolve(from.relativize(file)));
            Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
          }
        }
        copies.add(to.toString());
      }
    }
    return String.join(File.pathSeparator, copies);
  }

  private Launch start(List<String> command) throws IOException {
    return new Launch(new ProcessBuilder(command).directory(directory.toFile()));
  }
}
