package io.parley.internal.launcher.rank;

import static java.util.Objects.requireNonNull;

import io.parley.internal.job.ProcessRank;
import io.parley.internal.runtime.FailedExit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The main class of every process of a job. It runs the program's own, and hands a failure to the
 * launcher rather than print it: only the launcher can tell the cause of a job's end from its
 * effects.
 *
 * <p>Arguments: the launcher's process id, the program's main class, and then the program's
 * arguments.
 */
public final class RankMain {
  /** Set if this host's ranks are threads: whether they tag their output. */
  public static final String THREADS = "launcher.threads.tagged";

  /** The root of a source program's files. */
  public static final String SOURCES = "launcher.sources";

  /** Set if the standard input comes from another host, which sends none until it is wanted. */
  public static final String RELAYED_INPUT = "launcher.relayed-input";

  private RankMain() {}

  /** For the start-up cache: runs a shared class's main method, with an argument, as threads do. */
  public static void rehearseThreads(Path jobDirectory, String mainClass)
      throws IOException, InterruptedException {
    try (InputStream sample = RankMain.class.getResourceAsStream("RankMain.class")) {
      byte[] _ = CallRewriter.rewrite(requireNonNull(sample).readAllBytes());
    }
    new ThreadRanks(new RankFiles(jobDirectory), new ProgramClasses("", true), false)
        .run(mainClass, new String[] {"rank"});
  }

  public static void main(String[] args) throws InterruptedException {
    var files = new RankFiles(Path.of(System.getProperty("parley.job-directory")));
    int rank = Integer.getInteger("parley.rank");
    OrphanWatch.start(Long.parseLong(args[0]), files.jobDirectory());
    if (Boolean.getBoolean(RELAYED_INPUT)) {
      System.setIn(new RelayedInput(System.in, files.inputWanted()));
    }
    String[] arguments = Arrays.copyOfRange(args, 2, args.length);
    String sources = System.getProperty(SOURCES, "");
    if (System.getProperty(THREADS) != null) {
      new ThreadRanks(files, new ProgramClasses(sources, true), Boolean.getBoolean(THREADS))
          .run(args[1], arguments);
      return;
    }
    ProcessRank.endJobBy(status -> abort(files, rank, status));
    try {
      if (!sources.isEmpty()) {
        Thread.currentThread()
            .setContextClassLoader(new RankLoader(new ProgramClasses(sources, false), null));
      }
      MainMethod.of(args[1]).invoke(arguments);
    } catch (Throwable thrown) {
      FailedExit.begin();
      try {
        files.add(rank, thrown);
      } finally {
        System.exit(1); // The program's other threads must not keep a failed rank alive.
      }
    }
  }

  /** Runs no shutdown hook, since one could wait for the other ranks. */
  private static void abort(RankFiles files, int rank, int status) {
    System.out.flush();
    System.err.flush();
    Runtime.getRuntime().halt(files.addAbort(rank, status));
  }
}
