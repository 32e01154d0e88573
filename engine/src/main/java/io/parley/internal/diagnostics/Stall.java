package io.parley.internal.diagnostics;

import io.parley.internal.util.Encoding;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a waiting rank posts. All numbers are ranks of the job.
 *
 * @param sequence grows with each post, which shows that the rank still waits
 * @param waitId changes whenever a thread starts or stops waiting
 * @param wakers the ranks whose frames could make it do anything
 * @param written how many frames it has written to each rank
 * @param read how many it has read from each
 * @param deadlocked the ranks of a deadlock that it has found, or been told of, each with the wait
 *     in which it was caught
 */
public record Stall(
    int rank,
    long sequence,
    long waitId,
    Status status,
    WaitReport.Entry waits,
    List<Integer> wakers,
    Map<Integer, Long> written,
    Map<Integer, Long> read,
    Map<Integer, Long> deadlocked) {

  /** Whether the rank might yet act by itself. */
  public enum Status {
    /** Only a frame can wake it. */
    BLOCKED,
    /** Its threads have not been scanned for long enough to tell. */
    UNKNOWN,
    /** It has a free thread, a wait with a time limit, or work under way. */
    ACTIVE
  }

  public static Optional<Stall> decode(byte[] bytes) {
    try {
      var in = new DataInputStream(new ByteArrayInputStream(bytes));
      return Optional.of(
          new Stall(
              in.readInt(),
              in.readLong(),
              in.readLong(),
              Status.valueOf(in.readUTF()),
              new WaitReport.Entry(readRanks(in), in.readUTF()),
              readRanks(in),
              readByRank(in),
              readByRank(in),
              readByRank(in)));
    } catch (IOException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  byte[] encode() {
    return Encoding.toBytes(this::write);
  }

  private void write(DataOutput out) throws IOException {
    out.writeInt(rank);
    out.writeLong(sequence);
    out.writeLong(waitId);
    out.writeUTF(status.name());
    writeRanks(out, waits.awaited());
    out.writeUTF(waits.description());
    writeRanks(out, wakers);
    for (Map<Integer, Long> byRank : List.of(written, read, deadlocked)) {
      writeRanks(out, byRank.keySet());
      for (long value : byRank.values()) {
        out.writeLong(value);
      }
    }
  }

  boolean hasReadAllFrom(Stall other) {
    return read.getOrDefault(other.rank, 0L).equals(other.written.getOrDefault(rank, 0L));
  }

  /** Whether this is a later post, with nothing having happened since. */
  boolean continues(Stall earlier) {
    return sequence > earlier.sequence
        && waitId == earlier.waitId
        && written.equals(earlier.written)
        && read.equals(earlier.read);
  }

  private static void writeRanks(DataOutput out, Collection<Integer> ranks) throws IOException {
    out.writeInt(ranks.size());
    for (int rank : ranks) {
      out.writeInt(rank);
    }
  }

  private static List<Integer> readRanks(DataInput in) throws IOException {
    var ranks = new ArrayList<Integer>();
    for (int left = in.readInt(); left > 0; left--) {
      ranks.add(in.readInt());
    }
    return ranks;
  }

  private static Map<Integer, Long> readByRank(DataInput in) throws IOException {
    var values = new TreeMap<Integer, Long>();
    for (int rank : readRanks(in)) {
      values.put(rank, in.readLong());
    }
    return values;
  }
}
