package io.parley.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A file that a host's agent shares with its ranks, in a job across hosts. A paused JVM cannot
 * answer Pekko's heartbeats, so its agent speaks for it: the ranks here beat on this board, and
 * read from it which ranks of any host are {@linkplain Liveness#isPaused paused}. Thread-safe.
 */
public final class PauseBoard {
  /** The system property in which the agent gives its ranks the file. */
  public static final String PROPERTY = "launcher.pauses";

  /** In place of a cluster node's uid. */
  public static final long NOBODY = 0;

  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final long SLOT_BYTES = 24;
  private static final long NODE = 0;
  private static final long HEARTBEAT = 8;
  private static final long PAUSED_NODE = 16;

  private final MemorySegment slots;

  private PauseBoard(MemorySegment slots) {
    this.slots = slots;
  }

  public static PauseBoard create(Path file, int ranks) throws IOException {
    return open(Files.write(file, new byte[Math.toIntExact(ranks * SLOT_BYTES)]));
  }

  /** The collector unmaps it, so that no reader can find it closed. */
  public static PauseBoard open(Path file) throws IOException {
    try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return new PauseBoard(
          channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), Arena.ofAuto()));
    }
  }

  /** For a rank: names its cluster node, or {@link #NOBODY} once that has stopped. */
  public void setNode(int rank, long uid) {
    set(rank, NODE, uid);
  }

  public void beat(int rank) {
    set(rank, HEARTBEAT, heartbeat(rank) + 1);
  }

  public boolean isPaused(long uid) {
    for (int rank = 0; rank < slots.byteSize() / SLOT_BYTES; rank++) {
      if (pausedNode(rank) == uid) {
        return uid != NOBODY;
      }
    }
    return false;
  }

  public long node(int rank) {
    return get(rank, NODE);
  }

  public long heartbeat(int rank) {
    return get(rank, HEARTBEAT);
  }

  /** The rank's node while it is paused, and otherwise {@link #NOBODY}. */
  public long pausedNode(int rank) {
    return get(rank, PAUSED_NODE);
  }

  /** For the agent. */
  public void setPausedNode(int rank, long uid) {
    set(rank, PAUSED_NODE, uid);
  }

  private long get(int rank, long field) {
    return (long) WORD.getVolatile(slots, rank * SLOT_BYTES + field);
  }

  private void set(int rank, long field, long value) {
    WORD.setVolatile(slots, rank * SLOT_BYTES + field, value);
  }
}
