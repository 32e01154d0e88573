package io.parley.samples.bulk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/**
 * Writes a payload as Pekko's own serializer writes a {@code byte[]}: an array is its own bytes.
 */
public final class WholeSerializer extends SerializerWithStringManifest {
  @Override
  public int identifier() {
    return 7003;
  }

  @Override
  public String manifest(Object message) {
    return "";
  }

  @Override
  public byte[] toBinary(Object message) {
    MemorySegment data = ((Receiver.Whole) message).data();
    return data.heapBase().orElse(null) instanceof byte[] array && array.length == data.byteSize()
        ? array
        : data.toArray(JAVA_BYTE);
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) {
    return new Receiver.Whole(MemorySegment.ofArray(bytes));
  }
}
