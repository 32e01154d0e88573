package io.parley.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Slots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file that all ranks of a job on one host map. Each has an entry with its state, pid, heartbeat,
 * doorbell and cause of death. Their {@link Slots} follow. A verdict written here is final, and is
 * everyone's.
 */
public final class JobBoard implements AutoCloseable {
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private static final long ENTRY_BYTES = 1024;
  private static final int MAX_RANKS_WITH_SLOTS = 1024;
  private static final long STATE = 0;
  private static final long PID = 8;
  private static final long HEARTBEAT = 16;

  /** In the first entry only. */
  private static final long ROOM = 24;

  private static final String FILE = "board";

  /** Far from the heartbeat, since senders read it with every frame. */
  private static final long DOORBELL = 128;

  private static final long CAUSE = 256;
  private static final int MAX_CAUSE_CHARS = 250;

  private static final long ABSENT = 0;
  private static final long RUNNING = 1;
  private static final long LEFT = 2;
  private static final long DEAD = 3;

  /** Dead for the others, though its process may still exist. */
  private static final long SILENT = 4;

  private final Arena arena;
  private final MemorySegment entries;
  private final int size;

  private JobBoard(Arena arena, MemorySegment entries, int size) {
    this.arena = arena;
    this.entries = entries;
    this.size = size;
  }

  /**
   * Writes the whole file now, since touching a mapped page for which there is no room is a SIGBUS.
   */
  static void allocate(Path jobDirectory, int size) throws IOException {
    Files.write(jobDirectory.resolve(FILE), new byte[Math.toIntExact(bytesFor(size))]);
  }

  /** Maps the board, and creates its file if there is none. */
  public static JobBoard open(Path jobDirectory, int size) {
    Path file = jobDirectory.resolve(FILE);
    Arena arena = Arena.ofShared();
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return new JobBoard(
          arena, channel.map(FileChannel.MapMode.READ_WRITE, 0, bytesFor(size), arena), size);
    } catch (IOException failure) {
      arena.close();
      throw new UncheckedIOException("cannot open the job's board " + file, failure);
    }
  }

  /** For the launcher: a rank's process has ended. Changes nothing if the rank had closed. */
  public void reportExit(int rank, int exitCode) {
    declareDead(
        rank,
        "exited with status "
            + exitCode
            + (state(rank) == ABSENT
                ? " before it called Parley.init()"
                : " without closing its communicator"));
  }

  /** For the launcher: why the others have given up a rank that may still exist, if they have. */
  public Optional<String> silenceOf(int rank) {
    return state(rank) == SILENT ? Optional.of(causeOf(rank)) : Optional.empty();
  }

  @Override
  public void close() {
    arena.close();
  }

  /** The free bytes that the first rank to ask saw, before any had taken its share. */
  long agreeOnRoom(long freeBytes) {
    long earlier = (long) WORD.compareAndExchange(entries, ROOM, 0L, freeBytes);
    return earlier == 0 ? freeBytes : earlier;
  }

  void join(int rank) {
    WORD.setVolatile(entries, rank * ENTRY_BYTES + PID, ProcessHandle.current().pid());
    if (!WORD.compareAndSet(entries, rank * ENTRY_BYTES + STATE, ABSENT, RUNNING)) {
      throw new IllegalStateException("rank " + rank + " has joined this job before");
    }
    ringAll();
  }

  void leave(int rank) {
    end(rank, LEFT);
  }

  void declareDead(int rank, String cause) {
    declare(rank, DEAD, cause);
  }

  void declareSilent(int rank, String cause) {
    declare(rank, SILENT, cause);
  }

  private void declare(int rank, long verdict, String cause) {
    if (state(rank) < LEFT) {
      entries.setString(
          rank * ENTRY_BYTES + CAUSE,
          cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS)));
      end(rank, verdict);
    }
  }

  boolean isRunning(int rank) {
    return state(rank) == RUNNING;
  }

  @Nullable Departure departureOf(int rank) {
    long state = state(rank);
    if (state >= DEAD) {
      return Departure.died(rank, causeOf(rank));
    }
    return state == LEFT ? Departure.left(rank) : null;
  }

  long pid(int rank) {
    return (long) WORD.getVolatile(entries, rank * ENTRY_BYTES + PID);
  }

  long heartbeat(int rank) {
    return (long) WORD.getVolatile(entries, rank * ENTRY_BYTES + HEARTBEAT);
  }

  void beat(int rank) {
    WORD.setRelease(entries, rank * ENTRY_BYTES + HEARTBEAT, heartbeat(rank) + 1);
  }

  /** Null in a job too large for its collectives to use them. */
  @Nullable MemorySegment slotsOf(int rank) {
    return size > MAX_RANKS_WITH_SLOTS
        ? null
        : entries.asSlice(size * ENTRY_BYTES + (long) rank * Slots.BYTES, Slots.BYTES);
  }

  Doorbell doorbell(int rank) {
    return new SharedDoorbell(entries.asSlice(rank * ENTRY_BYTES + DOORBELL, JAVA_INT));
  }

  private static long bytesFor(int size) {
    return size * (ENTRY_BYTES + (size > MAX_RANKS_WITH_SLOTS ? 0 : Slots.BYTES));
  }

  private String causeOf(int rank) {
    return entries.getString(rank * ENTRY_BYTES + CAUSE);
  }

  private long state(int rank) {
    return (long) WORD.getVolatile(entries, rank * ENTRY_BYTES + STATE);
  }

  private void end(int rank, long verdict) {
    long state;
    do {
      state = state(rank);
    } while (state < LEFT
        && !WORD.compareAndSet(entries, rank * ENTRY_BYTES + STATE, state, verdict));
    ringAll();
  }

  private void ringAll() {
    for (int rank = 0; rank < size; rank++) {
      doorbell(rank).ring();
    }
  }
}
