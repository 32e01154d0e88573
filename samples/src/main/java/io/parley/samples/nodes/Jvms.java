package io.parley.samples.nodes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts further JVMs like this one. None outlives it: each ends when its input does. */
public final class Jvms implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** Within the two seconds that the launcher gives this JVM after a signal. */
  private static final Duration GRACE_AFTER_SIGNAL = Duration.ofSeconds(1);

  private final List<Process> processes = new ArrayList<>();
  private boolean closed;
  private volatile boolean interrupted;

  public Jvms() {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  interrupted = true;
                  stop(GRACE_AFTER_SIGNAL);
                }));
  }

  /** Blocks briefly. */
  public synchronized Process start(Class<?> main, String... arguments) {
    if (closed) {
      throw new IllegalStateException("this JVM is stopping");
    }
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    try {
      processes.add(
          new ProcessBuilder(command)
              .redirectOutput(Redirect.INHERIT)
              .redirectError(Redirect.INHERIT)
              .start());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return processes.getLast();
  }

  /** Whether a signal is ending this JVM, after which failures are no news. */
  public boolean interrupted() {
    return interrupted;
  }

  @Override
  public void close() {
    stop(GRACE);
  }

  private void stop(Duration grace) {
    List<Process> started;
    synchronized (this) {
      closed = true;
      started = List.copyOf(processes);
    }
    for (Process process : started) {
      try {
        process.getOutputStream().close();
      } catch (IOException _) {
        // It has ended already.
      }
    }
    long deadlineNs = System.nanoTime() + grace.toNanos();
    try {
      for (Process process : started) {
        if (!process.waitFor(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS)) {
          process.destroyForcibly().waitFor();
        }
      }
    } catch (InterruptedException _) {
      started.forEach(Process::destroyForcibly);
      Thread.currentThread().interrupt();
    }
  }
}
