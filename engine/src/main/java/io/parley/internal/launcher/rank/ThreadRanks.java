package io.parley.internal.launcher.rank;

import io.parley.internal.job.HostedRanks;
import io.parley.internal.job.ProcessRank;
import io.parley.internal.launcher.output.Console;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.Rank;
import io.parley.internal.util.Threads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Runs all of this host's ranks as threads, and ends the JVM with the last of them. */
final class ThreadRanks {
  final RankFiles files;
  final HostedRanks hosted;

  private final ProgramClasses classes;
  private final boolean tagged;
  private int running;
  private final BlockingQueue<Integer> lastStatus = new LinkedBlockingQueue<>();

  ThreadRanks(RankFiles files, ProgramClasses classes, boolean tagged) {
    this.files = files;
    this.hosted = new HostedRanks(files.jobDirectory(), true);
    this.classes = classes;
    this.tagged = tagged;
  }

  void run(String mainClass, String[] arguments) throws InterruptedException {
    Thread.currentThread().setName("parley-main");
    // If the launcher is gone, the orphan watch ends this JVM.
    var out = new Console(new FileOutputStream(FileDescriptor.out), tagged, _ -> {});
    var err = new Console(new FileOutputStream(FileDescriptor.err), tagged, _ -> {});
    var group = new ThreadGroup("ranks");
    List<ThreadRank> ranks =
        hosted.ranks().stream()
            .map(
                rank ->
                    new ThreadRank(
                        this,
                        rank,
                        group,
                        new RankStreams(
                            rank, rank == 0 ? System.in : InputStream.nullInputStream(), out, err)))
            .toList();
    RankStreams.install();
    answerForEachRank("parley.rank");
    ProcessRank.hostThreads(ThreadRanks::joinAsCaller);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stopAll(ranks), "parley-stop"));
    running = ranks.size();
    // Here, so that the threads of the actor system belong to no rank.
    Threads.daemon("parley-start", ActorHost::standalone);
    ranks.forEach(rank -> rank.start(classes, mainClass, arguments));
    System.exit(lastStatus.take());
  }

  /** The last rank's status is the JVM's, so that the launcher waits for that to exit. */
  void ended(int rank, int status) {
    try {
      synchronized (this) {
        if (--running > 0) {
          files.add(new RankFiles.Exit(rank, status));
          return;
        }
      }
      lastStatus.add(status);
    } catch (IOException failure) {
      System.err.println(
          "parley: cannot tell the launcher that rank " + rank + " has ended: " + failure);
      lastStatus.add(1);
    }
  }

  private static Rank joinAsCaller() {
    ThreadRank rank = ThreadRank.current();
    if (rank == null) {
      throw new IllegalStateException(
          "this thread belongs to no rank; call Parley.init() from the program's main method");
    }
    return rank.join();
  }

  private static void stopAll(List<ThreadRank> ranks) {
    ranks.stream()
        .filter(ThreadRank::isRunning)
        .map(rank -> Threads.daemon("parley-stop-" + rank.number, rank::stop))
        .toList()
        .forEach(Threads::joinUninterruptibly);
  }

  /** System properties are the JVM's, but this one tells a rank its number. */
  private static void answerForEachRank(String property) {
    var properties =
        new Properties() {
          @Override
          public String getProperty(String key) {
            ThreadRank rank = key.equals(property) ? ThreadRank.current() : null;
            return rank == null ? super.getProperty(key) : Integer.toString(rank.number);
          }
        };
    properties.putAll(System.getProperties());
    System.setProperties(properties);
  }
}
