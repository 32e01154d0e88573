package io.parley.internal.launcher.output;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.function.Consumer;

/** One of the launcher's output streams, shared by all ranks so that no two share a line. */
public final class Console implements Output {
  private static final int NOBODY = -1;

  /** Common to all consoles, since standard output and error often are the same pipe. */
  private static final Object WRITING = new Object();

  private final OutputStream out;
  private final boolean tagged;
  private final Consumer<IOException> onBroken;
  private int rankInMidLine = NOBODY;
  private boolean broken;

  /** The ranks whose lines another rank's output has ended, so that they need no second end. */
  private final BitSet cutOff = new BitSet();

  /** After the first failure to write, which goes to {@code onBroken}, output is dropped. */
  public Console(OutputStream out, boolean tagged, Consumer<IOException> onBroken) {
    this.out = new BufferedOutputStream(out);
    this.tagged = tagged;
    this.onBroken = onBroken;
  }

  /** Writes a rank's bytes. If they end in mid-line, another rank's output starts a new line. */
  @Override
  public void write(int rank, byte[] bytes, int length) {
    synchronized (WRITING) {
      if (broken) {
        return;
      }
      try {
        int start = length > 0 && cutOff.get(rank) && bytes[0] == '\n' ? 1 : 0;
        cutOff.set(rank, length == 0 && cutOff.get(rank));
        while (start < length) {
          int end = start + 1;
          while (end < length && bytes[end - 1] != '\n') {
            end++;
          }
          beginLine(rank);
          out.write(bytes, start, end - start);
          rankInMidLine = bytes[end - 1] == '\n' ? NOBODY : rank;
          start = end;
        }
        out.flush();
      } catch (IOException e) {
        broken = true;
        onBroken.accept(e);
      }
    }
  }

  /** Ends an unfinished line, so that a message of the launcher's starts on a new one. */
  public void finishLine() {
    synchronized (WRITING) {
      if (rankInMidLine != NOBODY) {
        write(rankInMidLine, new byte[] {'\n'}, 1);
      }
    }
  }

  private void beginLine(int rank) throws IOException {
    if (rankInMidLine == rank) {
      return;
    }
    if (rankInMidLine != NOBODY) {
      cutOff.set(rankInMidLine);
      out.write('\n');
    }
    if (tagged) {
      out.write(("[" + rank + "] ").getBytes(US_ASCII));
    }
  }
}
