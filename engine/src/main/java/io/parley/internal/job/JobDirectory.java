package io.parley.internal.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/** The private directory in which the ranks of a job on one host keep their shared files. */
public final class JobDirectory implements AutoCloseable {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  /** The owner's pid, and the namespace in which it has that pid. */
  private static final Pattern NAME = Pattern.compile("parley-(\\d{1,18})-(\\d*)-\\d+");

  private final Path path;

  private JobDirectory(Path path) {
    this.path = path;
  }

  /** A new one, in shared memory where there is any, that only this user can enter. */
  public static JobDirectory create() {
    reclaimAbandoned();
    Path parent = parent();
    try {
      return new JobDirectory(
          Files.createTempDirectory(
              parent,
              "parley-" + ProcessHandle.current().pid() + "-" + ThisHost.pidNamespace() + "-"));
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot make the job's directory in " + parent, failure);
    }
  }

  static Path parent() {
    return Files.isWritable(SHARED_MEMORY)
        ? SHARED_MEMORY
        : Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** Deletes this user's directories whose owners were killed before they could. */
  public static void reclaimAbandoned() {
    try (Stream<Path> entries = Files.list(parent())) {
      entries.filter(JobDirectory::isAbandoned).forEach(path -> at(path).close());
    } catch (IOException | UncheckedIOException _) {
      // They stay for the next job to try.
    }
  }

  private static boolean isAbandoned(Path path) {
    var name = NAME.matcher(path.getFileName().toString());
    try {
      return name.matches()
          && name.group(2).equals(ThisHost.pidNamespace())
          && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()
          && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
          && Files.getOwner(path).getName().equals(System.getProperty("user.name"));
    } catch (IOException _) {
      return false;
    }
  }

  public static JobDirectory at(Path path) {
    return new JobDirectory(path);
  }

  public Path path() {
    return path;
  }

  /** Deletes it. Several processes may do so at once. */
  @Override
  public void close() {
    IoUtil.delete(path.toFile(), true);
  }
}
