package io.parley.internal.launcher.process;

import io.parley.internal.launcher.output.LinePump;
import io.parley.internal.launcher.output.Output;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** The processes of a job, with their input and output. */
final class RankProcesses {
  /** How long the ranks of a failed job have for their shutdown hooks. */
  private static final Duration STOP_GRACE = Duration.ofSeconds(2);

  private final Output out;
  private final Output err;
  private final List<Process> processes = new CopyOnWriteArrayList<>();

  /** What signalled ranks had started, and may have left behind. */
  private final Set<ProcessHandle> orphans = ConcurrentHashMap.newKeySet();

  private final List<LinePump> pumps = new CopyOnWriteArrayList<>();

  RankProcesses(Output out, Output err) {
    this.out = out;
    this.err = err;
  }

  /** Not to their children, which they may need while they shut down. */
  void signal(String name) {
    List<ProcessHandle> running =
        processes.stream().filter(Process::isAlive).map(Process::toHandle).toList();
    if (name.equals("TERM")) {
      running.stream().flatMap(ProcessHandle::descendants).forEach(orphans::add);
    }
    Signals.send(name, running);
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
    var running = new ArrayList<>(orphans);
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
