package io.parley.internal.serialization;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.BulkRef;
import io.parley.internal.cluster.Control;
import io.parley.internal.cluster.ControlCodec;
import java.io.IOException;
import java.io.NotSerializableException;
import org.apache.pekko.serialization.SerializerWithStringManifest;

/** Lets Artery carry references and control messages. {@code reference.conf} binds it. */
public final class ParleySerializer extends SerializerWithStringManifest {
  private static final String REFERENCE = "r";
  private static final String CONTROL = "c";

  @Override
  public int identifier() {
    return 0x5061726c;
  }

  @Override
  public String manifest(Object message) {
    return message instanceof BulkRef ? REFERENCE : CONTROL;
  }

  @Override
  public byte[] toBinary(Object message) {
    return message instanceof BulkRef ref
        ? ref.encode().getBytes(UTF_8)
        : ControlCodec.encode((Control) message);
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    try {
      return manifest.equals(REFERENCE)
          ? BulkRef.decode(new String(bytes, UTF_8))
          : ControlCodec.decode(bytes);
    } catch (IOException | IllegalArgumentException unreadable) {
      throw new NotSerializableException(
          "Parley cannot read a message: " + unreadable.getMessage());
    }
  }
}
