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
    try {
      String[] fields = statOf(pid);
      // The first thread is a zombie as soon as it ends, while others may still be writing.
      return fields.length > THREADS && fields[STATE].equals("Z") && fields[THREADS].equals("1");
    } catch (IOException _) {
      return ProcessHandle.of(pid).isEmpty();
    }
  }

  /** Whether a signal has stopped it. */
  public static boolean isStopped(long pid) {
    try {
      return statOf(pid)[STATE].equals("T");
    } catch (IOException _) {
      return false;
    }
  }

  /** Whether one of its threads waits to read from a pipe. */
  public static boolean awaitsPipe(long pid) {
    String[] threads = Linux.file("/proc/" + pid + "/task").toFile().list();
    try {
      for (String thread : threads == null ? new String[0] : threads) {
        if (read(pid + "/task/" + thread + "/wchan").matches(".*pipe_(read|wait).*")) {
          return true;
        }
      }
    } catch (IOException _) {
      // A thread has just ended, and the caller will look again.
    }
    return false;
  }

  private static String[] statOf(long pid) throws IOException {
    String stat = read(pid + "/stat");
    return stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
  }

  /** By a stream, since an interrupt would close a channel and make a live process look gone. */
  private static String read(String name) throws IOException {
    try (var in = new FileInputStream(Linux.file("/proc/" + name).toFile())) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }
}
