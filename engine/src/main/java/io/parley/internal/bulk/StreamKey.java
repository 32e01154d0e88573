package io.parley.internal.bulk;

import io.parley.internal.cluster.NodeId;
import io.parley.internal.util.Encoding;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Base64;

/** What a reference to an offered stream holds. */
public record StreamKey(NodeId owner, String secret) {
  /** Unlike any of a {@link Capability}. */
  private static final int FORMAT = 0x51;

  private static final int MAX_CHARS = 4096;

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public static StreamKey decode(String text) {
    try {
      if (text.length() > MAX_CHARS) {
        throw new IOException("it is too long");
      }
      var in =
          new DataInputStream(
              new ByteArrayInputStream(Base64.getUrlDecoder().decode(text.strip())));
      if (in.readUnsignedByte() != FORMAT) {
        throw new IOException("it is another kind of reference, or from another release");
      }
      return new StreamKey(NodeId.read(in), in.readUTF());
    } catch (IOException | IllegalArgumentException unreadable) {
      String why = unreadable.getMessage() == null ? "it is cut short" : unreadable.getMessage();
      throw new IllegalArgumentException("not a text from StreamRef.encode(): " + why, unreadable);
    }
  }

  public String encode() {
    byte[] bytes =
        Encoding.toBytes(
            out -> {
              out.writeByte(FORMAT);
              owner.write(out);
              out.writeUTF(secret);
            });
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
