package io.parley.internal.cluster;

import io.parley.internal.host.ThisHost;
import io.parley.internal.util.Hmac;
import io.parley.internal.util.ReferenceText;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a reference to offered bytes holds. Like a macaroon, its seal is a chain of HMACs, each
 * keyed by the one before: anyone can add a narrower range, but only the owner knows the first key,
 * so nobody can take a range off or make a seal up.
 *
 * @param inFile whether the owner reads the bytes from a file, and so lends only a few at a time
 * @param ranges the whole offer, then each slice of the range before it
 */
public record Capability(Owner owner, boolean inFile, long offer, List<Range> ranges, String seal) {
  /** As many as fit in one notice. */
  public static final int MAX_RANGES = 48;

  private static final ReferenceText TEXT = new ReferenceText("BulkRef", 2);
  private static final int SEAL_BYTES = 16;

  /** With its host and process, by which a neighbour sees at once that it has died. */
  public record Owner(NodeId id, long host, long pid) {
    public static Owner here(NodeId id) {
      return new Owner(id, ThisHost.id(), ProcessHandle.current().pid());
    }
  }

  /** So many bytes from the first on. */
  public record Range(long first, long bytes) {}

  public static Capability toAll(Owner owner, boolean inFile, long offer, String key, long bytes) {
    return new Capability(owner, inFile, offer, List.of(), key).narrowed(new Range(0, bytes));
  }

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public static Capability decode(String text) {
    return TEXT.decode(
        text,
        in -> {
          var owner = new Owner(NodeId.read(in), in.readLong(), in.readLong());
          Capability capability = read(owner, in.readBoolean(), ByteBuffer.wrap(in.readAllBytes()));
          if (capability == null) {
            throw new IOException("it is cut short or altered");
          }
          return capability;
        });
  }

  /** Reads what {@link #proof} wrote. Null unless each range lies in the one before. */
  public static @Nullable Capability read(Owner owner, boolean inFile, ByteBuffer proof) {
    int rangeBytes = proof.remaining() - Long.BYTES - SEAL_BYTES;
    if (rangeBytes <= 0
        || rangeBytes % (2 * Long.BYTES) != 0
        || rangeBytes / (2 * Long.BYTES) > MAX_RANGES) {
      return null;
    }
    long offer = proof.getLong();
    var seal = new byte[SEAL_BYTES];
    proof.get(seal);
    var ranges = new ArrayList<Range>();
    for (long within = Long.MAX_VALUE; proof.hasRemaining(); within = ranges.getLast().bytes) {
      ranges.add(new Range(proof.getLong(), proof.getLong()));
      if (!fits(ranges.getLast(), within)) {
        return null;
      }
    }
    return new Capability(
        owner, inFile, offer, List.copyOf(ranges), HexFormat.of().formatHex(seal));
  }

  public long bytes() {
    return ranges.getLast().bytes;
  }

  public Capability slice(long first, long count) {
    var range = new Range(first, count);
    if (!fits(range, bytes())) {
      throw new IllegalArgumentException(
          "a slice of %s bytes from byte %s lies outside a reference to %s bytes"
              .formatted(count, first, bytes()));
    } else if (ranges.size() == MAX_RANGES) {
      throw new IllegalArgumentException(
          "a reference can be sliced "
              + (MAX_RANGES - 1)
              + " times over; slice the first one instead");
    }
    return narrowed(range);
  }

  public String encode() {
    return TEXT.encode(this::write);
  }

  private void write(DataOutput out) throws IOException {

    owner.id.write(out);
    out.writeLong(owner.host);
    out.writeLong(owner.pid);
    out.writeBoolean(inFile);
    out.write(proof());
  }

  /** What the owner is shown: the offer, the seal and the ranges. */
  public byte[] proof() {
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES + SEAL_BYTES + 2 * Long.BYTES * ranges.size());
    out.putLong(offer).put(HexFormat.of().parseHex(seal));
    ranges.forEach(range -> out.putLong(range.first).putLong(range.bytes));
    return out.array();
  }

  /** Whether this capability can have come from slicing the one for the whole offer. */
  public boolean descendsFrom(Capability whole) {
    Capability expected = whole;
    for (Range range : ranges.subList(1, ranges.size())) {
      expected = expected.narrowed(range);
    }
    return MessageDigest.isEqual(expected.proof(), proof());
  }

  public long firstByte() {
    return ranges.stream().mapToLong(Range::first).sum();
  }

  private Capability narrowed(Range range) {
    byte[] next =
        Hmac.of(
            HexFormat.of().parseHex(seal),
            ByteBuffer.allocate(2 * Long.BYTES).putLong(range.first).putLong(range.bytes).array());
    return new Capability(
        owner,
        inFile,
        offer,
        Stream.concat(ranges.stream(), Stream.of(range)).toList(),
        HexFormat.of().formatHex(next, 0, SEAL_BYTES));
  }

  private static boolean fits(Range range, long within) {
    return range.first >= 0 && range.bytes >= 0 && range.first <= within - range.bytes;
  }
}
