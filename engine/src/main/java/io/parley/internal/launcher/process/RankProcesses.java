package io.parley.internal.launcher.process;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The processes of a job, with their input and output. */
final class RankProcesses {
  /** How long a rank has for its shutdown hooks before it is killed. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(2);

  private final Ranks.Output out;
  private final Ranks.Output err;
  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();

  RankProcesses(Ranks.Output out, Ranks.Output err) {
    this.out = out;
    this.err = err;
  }

  /** By the order in which they were started. */
  void kill(int index) {
    processes.get(index).toHandle().destroyForcibly();
  }

  Process first() {
    return processes.getFirst();
  }

  Process start(int rank, ProcessBuilder builder) throws IOException {
    Process process = builder.start();
    processes.add(process);
    pumps.add(LinePump.start(process.getInputStream(), out, rank));
    pumps.add(LinePump.start(process.getErrorStream(), err, rank));
    return process;
  }

  /** Ends the ranks that still run, and whatever they started: first by asking, then by force. */
  void stop() {
    // Handles, because Process.destroy would close the pipes and lose a rank's last words.
    var running = new ArrayList<ProcessHandle>();
    for (Process process : processes) {
      if (process.isAlive()) {
        running.add(process.toHandle());
        process.descendants().forEach(running::add);
      }
    }
    running.forEach(ProcessHandle::destroy);
    long deadlineNs = System.nanoTime() + STOP_GRACE.toNanos();
    for (Process process : processes) {
      process
          .onExit()
          .completeOnTimeout(process, deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS)
          .join();
    }
    running.forEach(ProcessHandle::destroyForcibly);
    for (Process process : processes) {
      process.onExit().join();
    }
  }

  void awaitOutput() {
    try {
      for (LinePump pump : pumps) {
        pump.awaitDrained();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
