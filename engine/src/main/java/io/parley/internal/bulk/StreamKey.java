package io.parley.internal.bulk;

import io.parley.internal.cluster.NodeId;
import io.parley.internal.util.ReferenceText;

/** What a reference to an offered stream holds. */
public record StreamKey(NodeId owner, String secret) {
  /** Its format is unlike any of a {@link Capability}. */
  private static final ReferenceText TEXT = new ReferenceText("StreamRef", 0x51);

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public static StreamKey decode(String text) {
    return TEXT.decode(text, in -> new StreamKey(NodeId.read(in), in.readUTF()));
  }

  public String encode() {
    return TEXT.encode(
        out -> {
          owner.write(out);
          out.writeUTF(secret);
        });
  }
}
