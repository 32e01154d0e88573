package io.parley.internal.launcher.rank;

import java.io.FileOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Standard input that tells the host's agent when the program first wants it. */
final class RelayedInput extends FilterInputStream {
  private final Path sign;
  private volatile boolean wanted;

  RelayedInput(InputStream in, Path sign) {
    super(in);
    this.sign = sign;
  }

  @Override
  public int read() throws IOException {
    return ask().read();
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    return ask().read(into, offset, length);
  }

  @Override
  public int available() throws IOException {
    return ask().available();
  }

  private InputStream ask() throws IOException {
    if (!wanted) {
      wanted = true;
      new FileOutputStream(sign.toFile()).close();
    }
    return in;
  }
}
