package io.parley.internal.host;

import io.parley.internal.linux.Linux;
import io.parley.internal.linux.Processes;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.IoUtil;

/** The private directory in which the ranks of a job on one host keep their shared files. */
public record JobDirectory(Path path) implements AutoCloseable {
  private static final Path SHARED_MEMORY = Linux.file("/dev/shm");

  /** The owner's pid, and the namespace in which it has that pid. */
  private static final Pattern NAME = Pattern.compile("parley-(\\d{1,18})-(\\d*)-\\d+");

  private interface Contents {
    void writeIn(Path directory) throws IOException;
  }

  /** A new one, in shared memory where that has room, that only this user can enter. */
  public static JobDirectory create() {
    return create(0, _ -> {});
  }

  /** With the job's board. Ranks that are joined by rings alone need no room of their own. */
  public static JobDirectory create(Site site, boolean ringsOnly) {
    int drivers = ringsOnly ? 0 : site.ranksHere.size();
    return create(
        drivers,
        path -> {
          site.writeTo(path);
          JobBoard.allocate(path, site.size(), drivers);
        });
  }

  private static JobDirectory create(int ranks, Contents contents) {
    reclaimAbandoned();
    Path parent = MemoryBudget.placeFor(ranks, parent(), temporary());
    String prefix = "parley-" + ProcessHandle.current().pid() + "-" + ThisHost.pidNamespace() + "-";
    JobDirectory directory = null;
    try {
      directory = new JobDirectory(Files.createTempDirectory(parent, prefix));
      contents.writeIn(directory.path);
      return directory;
    } catch (IOException failure) {
      CloseHelper.close(directory);
      throw new UncheckedIOException("cannot make the job's directory in " + parent, failure);
    }
  }

  /** With a board of one entry. */
  static JobDirectory forNode() {
    return create(1, path -> JobBoard.allocate(path, 1, 1));
  }

  static Path parent() {
    return Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : temporary();
  }

  private static Path temporary() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  /** This user's job directories whose owners are in this process's pid namespace. */
  public static List<JobDirectory> all() {
    return Stream.of(parent(), temporary())
        .distinct()
        .flatMap(parent -> Stream.ofNullable(parent.toFile().listFiles()).flatMap(Arrays::stream))
        .map(File::toPath)
        .filter(JobDirectory::isOwn)
        .map(JobDirectory::new)
        .toList();
  }

  /** Deletes this user's directories whose owners were killed before they could. */
  public static void reclaimAbandoned() {
    all().stream().filter(job -> Processes.hasExited(job.ownerPid())).forEach(JobDirectory::close);
  }

  private static boolean isOwn(Path path) {
    var name = NAME.matcher(path.getFileName().toString());
    try {
      return name.matches()
          && name.group(2).equals(ThisHost.pidNamespace())
          && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
          && Files.getOwner(path).getName().equals(ThisHost.user());
    } catch (IOException _) {
      return false;
    }
  }

  public long ownerPid() {
    return Long.parseLong(NAME.matcher(path.getFileName().toString()).replaceFirst("$1"));
  }

  /** Deletes it. Several processes may do so at once. */
  @Override
  public void close() {
    IoUtil.delete(path.toFile(), true);
  }
}
