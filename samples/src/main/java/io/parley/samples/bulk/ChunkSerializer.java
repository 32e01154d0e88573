package io.parley.samples.bulk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.pekko.serialization.ByteBufferSerializer;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** Copies a chunk straight into Artery's buffer, and out of it into an array that is reused. */
public final class ChunkSerializer extends SerializerWithStringManifest
    implements ByteBufferSerializer {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;
  private static final Deque<MemorySegment> SPARE = new ConcurrentLinkedDeque<>();

  /** Takes back the data of a chunk that was received. */
  static void recycle(MemorySegment data) {
    SPARE.push(data);
  }

  @Override
  public int identifier() {
    return 7002;
  }

  @Override
  public String manifest(Object message) {
    return "";
  }

  @Override
  public void toBinary(Object message, ByteBuffer out) {
    var chunk = (Receiver.Chunk) message;
    out.putInt(chunk.slot()).putInt(chunk.offset());
    MemorySegment.copy(
        chunk.data(),
        JAVA_BYTE,
        0,
        MemorySegment.ofBuffer(out),
        JAVA_BYTE,
        0,
        chunk.data().byteSize());
    out.position(out.position() + (int) chunk.data().byteSize());
  }

  @Override
  public byte[] toBinary(Object message) {
    var out =
        ByteBuffer.allocate(HEADER_BYTES + (int) ((Receiver.Chunk) message).data().byteSize());
    toBinary(message, out);
    return out.array();
  }

  @Override
  public Object fromBinary(ByteBuffer in, String manifest) {
    int slot = in.getInt();
    int offset = in.getInt();
    MemorySegment data = SPARE.poll();
    if (data == null || data.byteSize() != in.remaining()) {
      data = MemorySegment.ofArray(new byte[in.remaining()]);
    }
    MemorySegment.copy(
        MemorySegment.ofBuffer(in), JAVA_BYTE, 0, data, JAVA_BYTE, 0, in.remaining());
    return new Receiver.Chunk(slot, offset, data);
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) {
    return fromBinary(ByteBuffer.wrap(bytes), manifest);
  }
}
