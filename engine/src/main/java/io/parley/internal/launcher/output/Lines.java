package io.parley.internal.launcher.output;

import java.io.OutputStream;
import java.util.Arrays;

/**
 * Collects one of a rank's streams into whole lines, as bytes, so no encoding matters. A line with
 * a carriage return is being redrawn, as a progress bar is, and goes out as it comes. Thread-safe.
 */
public final class Lines extends OutputStream {
  /** A longer line goes out in pieces, between which another rank's lines may come. */
  public static final int MAX_BYTES = 16 << 20;

  private final Output console;
  private final int rank;
  private byte[] buffer = new byte[256];
  private int held;
  private boolean redrawn;
  private boolean closed;

  public Lines(Output console, int rank) {
    this.console = console;
    this.rank = rank;
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length && !closed; ) {
      if (held == buffer.length) {
        buffer = Arrays.copyOf(buffer, 2 * held);
      }
      int count = Math.min(length - done, buffer.length - held);
      System.arraycopy(bytes, offset + done, buffer, held, count);
      done += count;
      take(count);
    }
  }

  /** Passes on an unfinished line, and drops whatever comes later. */
  @Override
  public synchronized void close() {
    passOn(held);
    closed = true;
  }

  private void take(int count) {
    int ready = 0;
    for (int at = held; at < held + count; at++) {
      ready = buffer[at] == '\n' ? at + 1 : ready;
      redrawn = buffer[at] == '\r' || (redrawn && buffer[at] != '\n');
    }
    held += count;
    passOn(redrawn || (ready == 0 && held == MAX_BYTES) ? held : ready);
  }

  private void passOn(int count) {
    if (count > 0) {
      console.write(rank, buffer, count);
      held -= count;
      System.arraycopy(buffer, count, buffer, 0, held);
    }
  }
}
