package io.parley.samples.solve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;

/** Matrix Market files in memory. */
final class Texts {
  private Texts() {}

  /** The banner's last three words, and then the lines, with a slash between each two. */
  static String file(String shorthand) {
    return "%%MatrixMarket matrix " + shorthand.replace(" / ", "\n") + "\n";
  }

  static byte[] gzip(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  static <T> T read(byte[] bytes, Inputs.Reading<T> reading) throws IOException {
    return Inputs.read("a.mtx", new ByteArrayInputStream(bytes), reading);
  }

  static <T> T read(String text, Inputs.Reading<T> reading) throws IOException {
    return read(text.getBytes(UTF_8), reading);
  }
}
