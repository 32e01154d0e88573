package io.parley.internal.launcher.process;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;

/** Copies one of a rank's streams to a console in whole lines, as bytes, so no encoding matters. */
public final class LinePump {
  /** A longer line goes out in pieces, between which another rank's lines may come. */
  public static final int MAX_LINE_BYTES = 16 << 20;

  private static final Duration QUIET = Duration.ofMillis(500);

  private final InputStream source;
  private final Ranks.Output console;
  private final int rank;
  private final Thread thread;
  private volatile boolean reading;
  private volatile long readBeganNs;

  private LinePump(InputStream source, Ranks.Output console, int rank) {
    this.source = source;
    this.console = console;
    this.rank = rank;
    this.thread = Thread.ofPlatform().name("parley-output-" + rank).daemon().unstarted(this::pump);
  }

  public static LinePump start(InputStream source, Ranks.Output console, int rank) {
    var pump = new LinePump(source, console, rank);
    pump.thread.start();
    return pump;
  }

  /**
   * Waits for the output of a rank that has ended, however slowly the console takes it. It does not
   * wait for a silent process that the rank left behind and that holds the pipe open.
   */
  void awaitDrained() throws InterruptedException {
    while (!thread.join(QUIET)) {
      if (reading && System.nanoTime() - readBeganNs >= QUIET.toNanos()) {
        return;
      }
    }
  }

  private void pump() {
    byte[] buffer = new byte[8192];
    int held = 0;
    for (int count; (count = read(buffer, held)) >= 0; ) {
      int filled = held + count;
      int ready = filled == MAX_LINE_BYTES ? filled : endOfLastLine(buffer, held, filled);
      held = filled - ready;
      if (ready > 0) {
        console.write(rank, buffer, ready);
        System.arraycopy(buffer, ready, buffer, 0, held);
      } else if (held == buffer.length) {
        buffer = Arrays.copyOf(buffer, 2 * held);
      }
    }
    console.write(rank, buffer, held);
  }

  private int read(byte[] buffer, int offset) {
    readBeganNs = System.nanoTime();
    reading = true;
    try {
      return source.read(buffer, offset, buffer.length - offset);
    } catch (IOException _) {
      return -1; // The JDK closed the pipe when the rank ended.
    } finally {
      reading = false;
    }
  }

  private static int endOfLastLine(byte[] buffer, int from, int to) {
    for (int end = to; end > from; end--) {
      if (buffer[end - 1] == '\n') {
        return end;
      }
    }
    return 0;
  }
}
