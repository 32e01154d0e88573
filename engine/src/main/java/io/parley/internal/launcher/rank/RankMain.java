package io.parley.internal.launcher.rank;

import io.parley.internal.runtime.FailedExit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The main class of every rank. It runs the program's own, and hands a failure to the launcher
 * rather than print it: only the launcher can tell the cause of a job's end from its effects.
 *
 * <p>Arguments: the launcher's process id, the file for a failure, the program's main class, and
 * then the program's arguments.
 */
public final class RankMain {
  private RankMain() {}

  public static void main(String[] args) {
    OrphanWatch.start(Long.parseLong(args[0]), Path.of(args[1], "../..").normalize());
    try {
      MainMethod.of(args[2]).invoke(Arrays.copyOfRange(args, 3, args.length));
    } catch (Throwable thrown) {
      FailedExit.begin();
      try {
        report(thrown, Path.of(args[1]));
      } finally {
        System.exit(1); // The program's other threads must not keep a failed rank alive.
      }
    }
  }

  private static void report(Throwable thrown, Path failureFile) {
    try {
      RankFailure.of(thrown).writeTo(failureFile);
    } catch (IOException | OutOfMemoryError problem) {
      System.err.println("parley: cannot hand this failure to the launcher: " + problem);
      thrown.printStackTrace();
    }
  }
}
