package io.parley.internal.util;

import java.io.ByteArrayOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes something to a stream. */
@FunctionalInterface
public interface Encoding {
  void write(DataOutput out) throws IOException;

  static byte[] toBytes(Encoding encoding) {
    var bytes = new ByteArrayOutputStream();
    try {
      encoding.write(new DataOutputStream(bytes));
    } catch (IOException textTooLong) {
      throw new UncheckedIOException(textTooLong);
    }
    return bytes.toByteArray();
  }
}
