package io.parley.internal.rdma;

import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.wire.Backend;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;

/** The address of a back end on this host, which is a few 64-bit words. */
final class Words {
  private Words() {}

  static byte[] encode(long... words) {
    ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES);
    bytes.asLongBuffer().put(words);
    return bytes.array();
  }

  static LongBuffer decode(byte[] address, int words, Backend of) throws RemoteMemoryException {
    if (address.length != words * Long.BYTES) {
      throw new RemoteMemoryException("not an address of the back end " + of);
    }
    return ByteBuffer.wrap(address).asLongBuffer();
  }
}
