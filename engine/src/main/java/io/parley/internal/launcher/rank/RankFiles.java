package io.parley.internal.launcher.rank;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What the ranks of a host tell their launcher, through files in the job's directory. */
public record RankFiles(Path jobDirectory) {
  private static final int EXIT_BYTES = 2 * Integer.BYTES;

  /** How a rank has ended, where the exit of its JVM would not tell. */
  public record Exit(int rank, int status) {}

  public Path failureOf(int rank) {
    return jobDirectory.resolve("failure-" + rank);
  }

  /** It exists once rank 0 has tried to read its input. */
  public Path inputWanted() {
    return jobDirectory.resolve("input-wanted");
  }

  /** In the order in which they came. */
  public List<Exit> exits() {
    return read(exitFile());
  }

  /** The ranks that have called abort, in the order in which they came. */
  public List<Exit> aborts() {
    return read(abortFile());
  }

  private static List<Exit> read(Path file) {
    var exits = new ArrayList<Exit>();
    try {
      for (ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
          in.remaining() >= EXIT_BYTES; ) {
        exits.add(new Exit(in.getInt(), in.getInt()));
      }
    } catch (IOException _) {
      // There is none yet.
    }
    return exits;
  }

  void add(Exit exit) throws IOException {
    append(exitFile(), exit);
  }

  /** Returns the exit status, which has only 8 bits, and is 0 only if that was asked for. */
  int addAbort(int rank, int asked) {
    int status = asked != 0 && (asked & 0xff) == 0 ? 1 : asked & 0xff;
    try {
      append(abortFile(), new Exit(rank, status));
    } catch (IOException failure) {
      System.err.println(
          "parley: cannot tell the launcher that rank " + rank + " has called abort: " + failure);
    }
    return status;
  }

  private static void append(Path file, Exit exit) throws IOException {
    try (var out = new FileOutputStream(file.toFile(), true)) {
      out.write(ByteBuffer.allocate(EXIT_BYTES).putInt(exit.rank).putInt(exit.status).array());
    }
  }

  /** Hands over what a rank's main method threw. */
  void add(int rank, Throwable thrown) {
    try {
      RankFailure.of(thrown).writeTo(failureOf(rank));
    } catch (IOException | OutOfMemoryError problem) {
      System.err.println("parley: cannot hand this failure to the launcher: " + problem);
      thrown.printStackTrace();
    }
  }

  private Path exitFile() {
    return jobDirectory.resolve("exits");
  }

  private Path abortFile() {
    return jobDirectory.resolve("aborts");
  }
}
