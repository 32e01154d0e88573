package io.parley.internal.util;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Base64;

/**
 * The text of one kind of reference: a byte for its format and then its fields, in Base64.
 *
 * @param type the public class whose references these are, for errors
 */
public record ReferenceText(String type, int format) {
  private static final int MAX_CHARS = 4096;

  /** Reads a reference's fields. */
  @FunctionalInterface
  public interface Fields<T> {
    T read(DataInputStream in) throws IOException;
  }

  public String encode(Encoding fields) {
    byte[] bytes =
        Encoding.toBytes(
            out -> {
              out.writeByte(format);
              fields.write(out);
            });
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** Throws {@link IllegalArgumentException} for anything that {@link #encode} did not write. */
  public <T> T decode(String text, Fields<T> fields) {
    try {
      if (text.length() > MAX_CHARS) {
        throw new IOException("it is too long");
      }
      var in =
          new DataInputStream(
              new ByteArrayInputStream(Base64.getUrlDecoder().decode(text.strip())));
      int found = in.readUnsignedByte();
      if (found != format) {
        throw new IOException(
            "its format is %s, and this release reads %s; it is another kind of reference, or from another release"
                .formatted(found, format));
      }
      return fields.read(in);
    } catch (IOException | IllegalArgumentException unreadable) {
      String why = unreadable.getMessage() == null ? "it is cut short" : unreadable.getMessage();
      throw new IllegalArgumentException(
          "not a text from " + type + ".encode(): " + why, unreadable);
    }
  }
}
