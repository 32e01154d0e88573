package io.parley.internal.launcher;

import io.parley.internal.launcher.program.LaunchException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.IoUtil;

/** Joins the ranks' trace events into one file. Until then they lie in a directory beside it. */
final class TraceFile implements AutoCloseable {
  private final Path file;
  private final Path parts;

  TraceFile(Path file) throws LaunchException {
    this.file = file.toAbsolutePath();
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw new LaunchException(
          "--trace needs a file's name, but " + this.file + " is a directory or a device");
    }
    try {
      this.parts = Files.createTempDirectory(this.file.resolveSibling(""), ".parley-trace-");
    } catch (IOException _) {
      throw new LaunchException(
          "--trace cannot write in "
              + this.file.resolveSibling("")
              + "; name a file in a directory that exists and is writable");
    }
  }

  String jvmOption() {
    return "-Dparley.trace-directory=" + parts;
  }

  /** Replaces the file only by a whole one. A rank that was killed may have left half a line. */
  @Override
  public void close() throws IOException {
    try {
      List<Path> ranks;
      try (Stream<Path> listed = Files.list(parts)) {
        ranks = listed.sorted().toList();
      }
      Path draft = parts.resolve("draft");
      try (Writer out = Files.newBufferedWriter(draft)) {
        String separator = "";
        out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
        for (Path rank : ranks) {
          try (BufferedReader in = Files.newBufferedReader(rank)) {
            for (String line; (line = in.readLine()) != null; ) {
              if (line.endsWith("}}")) {
                out.write(separator + line);
                separator = ",\n";
              }
            }
          }
        }
        out.write("\n]}\n");
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      IoUtil.delete(parts.toFile(), true);
    }
  }
}
