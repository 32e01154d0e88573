package io.parley.internal.launcher.rank;

import io.parley.internal.host.JobDirectory;
import io.parley.internal.util.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Ends a rank, and removes the job's files, when the launcher was killed and cannot do so. */
final class OrphanWatch {
  private static final Duration PERIOD = Duration.ofMillis(500);

  private final long launcherPid;
  private final Path jobDirectory;

  private OrphanWatch(long launcherPid, Path jobDirectory) {
    this.launcherPid = launcherPid;
    this.jobDirectory = jobDirectory;
  }

  static void start(long launcherPid, Path jobDirectory) {
    var watch = new OrphanWatch(launcherPid, jobDirectory);
    Threads.daemon("parley-orphan-watch", watch::poll);
    // The rank may end of its own accord between two looks.
    Runtime.getRuntime().addShutdownHook(new Thread(watch::haltIfOrphaned, "parley-orphan-check"));
  }

  private void poll() {
    while (true) {
      try {
        haltIfOrphaned();
      } catch (OutOfMemoryError _) {
        // The program may recover from a full heap, and the next look will do.
      }
      LockSupport.parkNanos(PERIOD.toNanos());
    }
  }

  private void haltIfOrphaned() {
    // Asking whether the launcher lives would not do: a zombie counts as alive.
    ProcessHandle self = ProcessHandle.current();
    if (self.parent().map(parent -> parent.pid() == launcherPid).orElse(true)) {
      return;
    }
    try {
      self.descendants().forEach(ProcessHandle::destroyForcibly);
      new JobDirectory(jobDirectory).close();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }
}
