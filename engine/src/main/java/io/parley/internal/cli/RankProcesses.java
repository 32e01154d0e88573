package io.parley.internal.cli;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The processes of a job, with their input and output. */
final class RankProcesses {
  /** How long a rank has for its shutdown hooks before it is killed. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(2);

  private final Console out;
  private final Console err;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();

  RankProcesses(Console out, Console err) {
    this.out = out;
    this.err = err;
  }

  Process start(int rank, List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command)
            .redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.PIPE)
            .start();
    processes.add(process);
    process.getOutputStream().close();
    pumps.add(LinePump.start(process.getInputStream(), out, rank));
    pumps.add(LinePump.start(process.getErrorStream(), err, rank));
    return process;
  }

  /** Ends the ranks that still run, and whatever they started: first by asking, then by force. */
  void stop() throws InterruptedException {
    // Handles, because Process.destroy would close the pipes and lose a rank's last words.
    var doomed = new ArrayList<ProcessHandle>();
    for (Process process : processes) {
      if (process.isAlive()) {
        doomed.add(process.toHandle());
        process.descendants().forEach(doomed::add);
      }
    }
    doomed.forEach(ProcessHandle::destroy);
    long deadlineNs = System.nanoTime() + STOP_GRACE.toNanos();
    for (Process process : processes) {
      process.waitFor(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
    doomed.forEach(ProcessHandle::destroyForcibly);
    for (Process process : processes) {
      process.waitFor();
    }
  }

  void awaitOutput() throws InterruptedException {
    for (LinePump pump : pumps) {
      pump.awaitDrained();
    }
  }
}
