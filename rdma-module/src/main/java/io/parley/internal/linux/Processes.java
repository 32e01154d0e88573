package io.parley.internal.linux;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** What the system knows of other processes. */
public final class Processes {
  /** Fields of a stat file, counted from the one after the command. */
  private static final int STATE = 0;

  private static final int THREADS = 17;

  private Processes() {}

  /** Java counts a zombie as alive, and in a container nobody may ever reap it. */
  public static boolean hasExited(long pid) {
    // A stream, since an interrupt would close a channel and make a live process look gone.
    try (var in = new FileInputStream(Linux.file("/proc/" + pid + "/stat").toFile())) {
      String stat = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
      // The first thread is a zombie as soon as it ends, while others may still be writing.
      return fields.length > THREADS && fields[STATE].equals("Z") && fields[THREADS].equals("1");
    } catch (IOException _) {
      return ProcessHandle.of(pid).isEmpty();
    }
  }
}
