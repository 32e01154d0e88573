package io.parley.internal.launcher.output;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Copies one of a process's streams to a console, in {@link Lines}. */
public final class LinePump {
  private static final Duration QUIET = Duration.ofMillis(500);

  private final InputStream source;
  private final Lines lines;
  private final Thread thread;
  private volatile boolean reading;
  private volatile long readBeganNs;

  private LinePump(InputStream source, Output console, int rank) {
    this.source = source;
    this.lines = new Lines(console, rank);
    this.thread = Thread.ofPlatform().name("parley-output-" + rank).daemon().unstarted(this::pump);
  }

  public static LinePump start(InputStream source, Output console, int rank) {
    var pump = new LinePump(source, console, rank);
    pump.thread.start();
    return pump;
  }

  /**
   * Waits for the output of a rank that has ended, however slowly the console takes it. It does not
   * wait for a silent process that the rank left behind and that holds the pipe open.
   */
  public void awaitDrained() throws InterruptedException {
    while (!thread.join(QUIET)) {
      if (reading && System.nanoTime() - readBeganNs >= QUIET.toNanos()) {
        return;
      }
    }
  }

  private void pump() {
    try (lines) {
      var buffer = new byte[64 * 1024];
      for (int count; (count = read(buffer)) >= 0; ) {
        lines.write(buffer, 0, count);
      }
    }
  }

  private int read(byte[] buffer) {
    readBeganNs = System.nanoTime();
    reading = true;
    try {
      return source.read(buffer);
    } catch (IOException _) {
      return -1; // The JDK closed the pipe when the rank ended.
    } finally {
      reading = false;
    }
  }
}
