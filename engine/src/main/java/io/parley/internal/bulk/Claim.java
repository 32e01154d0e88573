package io.parley.internal.bulk;

import io.parley.internal.cluster.Capability;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a fetch shows an owner: its reference's proof, and the piece of that reference which it
 * wants.
 *
 * @param first counted from the reference's start
 */
record Claim(Capability capability, long first, long bytes) {
  /** The longest piece of a file. */
  static final int FILE_PIECE_BYTES = 4 << 20;

  /** A piece whose link breaks is fetched again, so pieces of memory are bounded too. */
  private static final int MEMORY_PIECE_BYTES = 64 << 20;

  static Claim pieceAt(Capability capability, long first, boolean toFile) {
    long most = toFile || capability.inFile() ? FILE_PIECE_BYTES : MEMORY_PIECE_BYTES;
    return new Claim(capability, first, Math.min(most, capability.bytes() - first));
  }

  /** Null unless the piece lies in the reference. */
  static @Nullable Claim read(Capability.Owner owner, ByteBuffer in) {
    if (in.remaining() < 2 * Long.BYTES) {
      return null;
    }
    long first = in.getLong();
    long bytes = in.getLong();
    Capability capability = Capability.read(owner, false, in);
    return capability == null || first < 0 || bytes < 0 || first > capability.bytes() - bytes
        ? null
        : new Claim(capability, first, bytes);
  }

  byte[] encode() {
    byte[] proof = capability.proof();
    return ByteBuffer.allocate(2 * Long.BYTES + proof.length)
        .putLong(first)
        .putLong(bytes)
        .put(proof)
        .array();
  }

  /** Where the piece begins in the whole offer. */
  long position() {
    return capability.firstByte() + first;
  }

  boolean isLast() {
    return first + bytes == capability.bytes();
  }
}
