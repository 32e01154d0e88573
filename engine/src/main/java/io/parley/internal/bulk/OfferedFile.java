package io.parley.internal.bulk;

import io.parley.internal.cluster.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.agrona.CloseHelper;

/** A file on offer. It stays open, so it may be renamed or deleted meanwhile. Thread-safe. */
final class OfferedFile implements AutoCloseable {
  private final Path path;
  private final BasicFileAttributes offered;
  private final FileChannel channel;

  OfferedFile(Path path) {
    this.path = path;
    try {
      this.offered = Files.readAttributes(path, BasicFileAttributes.class);
      if (!offered.isRegularFile()) {
        throw new Refusal(path + " is no regular file; offer a Source for a pipe or a device");
      }
      this.channel = FileChannel.open(path);
    } catch (IOException unreadable) {
      throw new Refusal(path + " cannot be read", unreadable);
    }
  }

  long bytes() {
    return offered.size();
  }

  /** Fills the buffer. Throws {@link Refusal}, also if the file has been written to. */
  void read(ByteBuffer into, long position) {
    try {
      int read = 0;
      while (into.hasRemaining() && read >= 0) {
        read = channel.read(into, position + into.position());
      }
      if (into.hasRemaining() || channel.size() != offered.size() || wasModified()) {
        throw new Refusal(path + " has changed since it was offered; offer it again");
      }
    } catch (IOException unreadable) {
      throw new Refusal(path + " cannot be read", unreadable);
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(channel);
  }

  private boolean wasModified() throws IOException {
    try {
      BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
      return Objects.equals(now.fileKey(), offered.fileKey())
          && !now.lastModifiedTime().equals(offered.lastModifiedTime());
    } catch (NoSuchFileException _) {
      return false;
    }
  }
}
