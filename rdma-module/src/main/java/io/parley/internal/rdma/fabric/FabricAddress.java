package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import java.nio.ByteBuffer;

/**
 * How a peer reaches an end.
 *
 * @param provider a hash of the provider's name: both sides must use the same
 * @param name the provider's name for the endpoint that serves peers
 */
record FabricAddress(int provider, Table records, Table gates, ByteBuffer name) {
  private static final int FIXED_BYTES = Integer.BYTES + 4 * Long.BYTES;
  static final int MAX_NAME_BYTES = 255 - FIXED_BYTES;

  /** Where a part of the {@link Directory} is, in the provider's terms. */
  record Table(long key, long base) {}

  /** Reads the address of an end that is like this one. */
  FabricAddress decodePeer(byte[] encoded) throws RemoteMemoryException {
    ByteBuffer in = ByteBuffer.wrap(encoded.clone());
    if (encoded.length != FIXED_BYTES + name.remaining() || in.getInt() != provider) {
      throw new RemoteMemoryException(
          "not an address of this libfabric provider: every rank must use the same");
    }
    return new FabricAddress(
        provider,
        new Table(in.getLong(), in.getLong()),
        new Table(in.getLong(), in.getLong()),
        in.slice());
  }

  byte[] encode() {
    return ByteBuffer.allocate(FIXED_BYTES + name.remaining())
        .putInt(provider)
        .putLong(records.key)
        .putLong(records.base)
        .putLong(gates.key)
        .putLong(gates.base)
        .put(name.duplicate())
        .array();
  }

  byte[] nameBytes() {
    var bytes = new byte[name.remaining()];
    name.get(0, bytes);
    return bytes;
  }
}
