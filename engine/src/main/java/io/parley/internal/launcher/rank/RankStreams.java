package io.parley.internal.launcher.rank;

import io.parley.internal.launcher.output.Lines;
import io.parley.internal.launcher.output.Output;
import java.io.BufferedReader;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The standard streams of a rank that is a thread. */
final class RankStreams {
  volatile InputStream in;
  volatile PrintStream out;
  volatile PrintStream err;

  private final List<Lines> lines;
  private @Nullable BufferedReader reader;

  RankStreams(int rank, InputStream input, Output output, Output errors) {
    lines = List.of(new Lines(output, rank), new Lines(errors, rank));
    in = input;
    out = new PrintStream(lines.getFirst(), true, System.out.charset());
    err = new PrintStream(lines.getLast(), true, System.err.charset());
  }

  /**
   * Makes the JVM's own streams lead to those of the calling rank, for the code that all ranks
   * share.
   */
  static void install() {
    System.setOut(byRank(System.out, streams -> streams.out));
    System.setErr(byRank(System.err, streams -> streams.err));
    InputStream real = System.in;
    System.setIn(
        new InputStream() {
          @Override
          public int read() throws IOException {
            return ofCaller(real, streams -> streams.in).read();
          }

          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            return ofCaller(real, streams -> streams.in).read(into, offset, length);
          }
        });
  }

  synchronized @Nullable String readLine() {
    if (reader == null) {
      reader =
          new BufferedReader(
              new InputStreamReader(in, Charset.forName(System.getProperty("stdin.encoding"))));
    }
    try {
      return reader.readLine();
    } catch (IOException failure) {
      throw new IOError(failure);
    }
  }

  /** Threads that outlive their rank are heard no more. */
  void close() {
    lines.forEach(Lines::close);
  }

  private static PrintStream byRank(PrintStream real, Function<RankStreams, PrintStream> which) {
    var switching =
        new OutputStream() {
          @Override
          public void write(int oneByte) {
            ofCaller(real, which).write(oneByte);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) {
            ofCaller(real, which).write(bytes, offset, length);
          }
        };
    return new PrintStream(switching, true, real.charset()) {
      /** One rank must not close it for all. */
      @Override
      public void close() {
        flush();
      }
    };
  }

  private static <T> T ofCaller(T real, Function<RankStreams, T> which) {
    ThreadRank rank = ThreadRank.current();
    return rank == null ? real : which.apply(rank.streams);
  }
}
