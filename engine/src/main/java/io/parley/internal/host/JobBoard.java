package io.parley.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Slots;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.util.Encoding;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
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
 * A file that all of a job's ranks on one host map. Each rank of the job has an entry with its
 * state, pid, heartbeat, doorbell, address and cause of death. The {@link Slots} of the ranks here
 * follow. A verdict written here is final. The host's agent copies the entries of ranks on other
 * hosts from their boards.
 */
public final class JobBoard implements AutoCloseable {
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private static final long ENTRY_BYTES = 2048;
  private static final int MAX_RANKS_WITH_SLOTS = 1024;
  private static final long STATE = 0;
  private static final long PID = 8;
  private static final long HEARTBEAT = 16;

  /** In the first entry only. */
  private static final long ROOM = 24;

  /** In the first entry only: how many verdicts there have been. */
  private static final long VERDICTS = 32;

  private static final long PAUSED = 40;
  private static final String FILE = "board";

  /** Far from the heartbeat, since senders read it with every frame. */
  private static final long DOORBELL = 128;

  private static final long CAUSE = 256;
  private static final int MAX_CAUSE_CHARS = 250;

  /** A length, and so many bytes. */
  private static final long ADDRESS = 1024;

  private static final long ABSENT = 0;
  private static final long RUNNING = 1;
  private static final long LEFT = 2;
  private static final long DEAD = 3;

  /** Dead for the others, though its process may still exist. */
  private static final long SILENT = 4;

  /** Its host cannot be reached from this one. Other hosts may think otherwise. */
  private static final long UNREACHABLE = 5;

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
  static void allocate(Path jobDirectory, int size, int ranksHere) throws IOException {
    Files.write(jobDirectory.resolve(FILE), new byte[Math.toIntExact(bytesFor(size, ranksHere))]);
  }

  public static JobBoard open(Path jobDirectory, Site site) {
    return open(jobDirectory, site.size(), site.ranksHere.size());
  }

  static JobBoard open(Path jobDirectory, int size, int ranksHere) {
    Path file = jobDirectory.resolve(FILE);
    Arena arena = Arena.ofShared();
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      return new JobBoard(
          arena,
          channel.map(FileChannel.MapMode.READ_WRITE, 0, bytesFor(size, ranksHere), arena),
          size);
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

  /** Whether it has neither joined nor ended. */
  public boolean isAbsent(int rank) {
    return state(rank) == ABSENT;
  }

  /** For the agent: its own host has lost the rank's. */
  public void declareUnreachable(int rank, String cause) {
    declare(rank, UNREACHABLE, cause);
  }

  /** For the agent: what the boards of other hosts should say of a rank that is here. */
  public byte[] copyOf(int rank, boolean paused) {
    long state = state(rank);
    return Encoding.toBytes(
        out -> {
          out.writeLong(state);
          out.writeBoolean(paused);
          out.writeUTF(state >= DEAD ? causeOf(rank) : "");
          out.write(state == RUNNING ? addressBytes(rank) : new byte[0]);
        });
  }

  /** For the agent: takes in a {@link #copyOf} from the rank's own host. */
  public void take(int rank, byte[] copy) throws IOException {
    var in = new DataInputStream(new ByteArrayInputStream(copy));
    long state = in.readLong();
    WORD.setVolatile(entries, rank * ENTRY_BYTES + PAUSED, in.readBoolean() ? 1L : 0L);
    String cause = in.readUTF();
    if (state >= LEFT) {
      declare(rank, state, cause);
    } else if (state == RUNNING && isAbsent(rank)) {
      setAddress(rank, in.readAllBytes());
      boolean _ = WORD.compareAndSet(entries, rank * ENTRY_BYTES + STATE, ABSENT, RUNNING);
    }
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

  public void declareSilent(int rank, String cause) {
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

  long verdicts() {
    return (long) WORD.getVolatile(entries, VERDICTS);
  }

  boolean isUnreachable(int rank) {
    return state(rank) == UNREACHABLE;
  }

  /** Whether the agent of a rank on another host has said that it misses heartbeats. */
  boolean isPaused(int rank) {
    return (long) WORD.getVolatile(entries, rank * ENTRY_BYTES + PAUSED) != 0;
  }

  /** Before the rank joins. */
  void setAddress(int rank, byte[] address) {
    long at = rank * ENTRY_BYTES + ADDRESS;
    MemorySegment.copy(
        address,
        0,
        entries.asSlice(at, ENTRY_BYTES - ADDRESS),
        JAVA_BYTE,
        Integer.BYTES,
        address.length);
    entries.set(JAVA_INT, at, address.length);
  }

  /** Empty unless the rank is running. */
  Optional<ListenAddress> addressOf(int rank) throws IOException {
    return isRunning(rank)
        ? Optional.of(
            ListenAddress.read(new DataInputStream(new ByteArrayInputStream(addressBytes(rank)))))
        : Optional.empty();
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

  /** By the rank's place among those here. Null if they are too many to use slots. */
  @Nullable MemorySegment slotsOf(int place) {
    return entries.byteSize() == size * ENTRY_BYTES
        ? null
        : entries.asSlice(size * ENTRY_BYTES + (long) place * Slots.BYTES, Slots.BYTES);
  }

  Doorbell doorbell(int rank) {
    return new SharedDoorbell(entries.asSlice(rank * ENTRY_BYTES + DOORBELL, JAVA_INT));
  }

  private static long bytesFor(int size, int ranksHere) {
    return size * ENTRY_BYTES
        + (ranksHere > MAX_RANKS_WITH_SLOTS ? 0 : (long) ranksHere * Slots.BYTES);
  }

  private byte[] addressBytes(int rank) {
    long at = rank * ENTRY_BYTES + ADDRESS;
    var bytes = new byte[entries.get(JAVA_INT, at)];
    MemorySegment.copy(entries, JAVA_BYTE, at + Integer.BYTES, bytes, 0, bytes.length);
    return bytes;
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
    long _ = (long) WORD.getAndAdd(entries, VERDICTS, 1L);
    ringAll();
  }

  private void ringAll() {
    for (int rank = 0; rank < size; rank++) {
      doorbell(rank).ring();
    }
  }
}
