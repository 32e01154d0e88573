package io.parley.internal.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.IoUtil;

/** The private directory in which the ranks of a job on one host keep their shared files. */
public final class JobDirectory implements AutoCloseable {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  private final Path path;

  private JobDirectory(Path path) {
    this.path = path;
  }

  /** A new one, in shared memory where there is any, that only this user can enter. */
  public static JobDirectory create() {
    Path parent =
        Files.isWritable(SHARED_MEMORY)
            ? SHARED_MEMORY
            : Path.of(System.getProperty("java.io.tmpdir"));
    try {
      return new JobDirectory(
          Files.createTempDirectory(parent, "parley-" + ProcessHandle.current().pid() + "-"));
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot make the job's directory in " + parent, failure);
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
