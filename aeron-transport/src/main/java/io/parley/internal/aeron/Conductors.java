package io.parley.internal.aeron;

import io.aeron.Aeron;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.NoOpLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs Aeron's agents on the calling thread, and makes clients that never give up by themselves.
 */
final class Conductors {
  /**
   * Aeron closes a client after a silence, and unmaps its buffers. A rank that is stopped or only
   * computing must carry on, and Parley has its own verdict on death, so Aeron's never comes.
   */
  private static final Duration DRIVER_TIMEOUT = Duration.ofDays(100 * 365);

  /**
   * A closed driver or client dates its last heartbeat to 1970. The timeout above outlasts that, so
   * joining a closed driver does not block. This one does not, so a closed client is cleared away.
   */
  static final Duration CLIENT_TIMEOUT = Duration.ofDays(30 * 365);

  private static final Logger LOG = LoggerFactory.getLogger(Conductors.class);
  private static final int MAX_CYCLES = 16;

  private Conductors() {}

  /** The default handler would exit the JVM. */
  static void report(Throwable error) {
    LOG.debug("Aeron reported an error", error);
  }

  static Aeron.Context clientContext(Path directory) {
    LibraryVersions.check();
    return new Aeron.Context()
        .aeronDirectoryName(directory.toString())
        .useConductorAgentInvoker(true)
        .clientLock(NoOpLock.INSTANCE)
        .driverTimeoutMs(DRIVER_TIMEOUT.toMillis())
        .errorHandler(Conductors::report);
  }

  static MediaDriver.Context driverContext(Path directory) {
    return new MediaDriver.Context()
        .aeronDirectoryName(directory.toString())
        .threadingMode(ThreadingMode.INVOKER)
        .asyncTaskExecutorThreads(0)
        .termBufferSparseFile(false)
        .lowStorageWarningThreshold(0)
        .clientLivenessTimeoutNs(CLIENT_TIMEOUT.toNanos())
        .publicationUnblockTimeoutNs(CLIENT_TIMEOUT.plusDays(1).toNanos())
        .errorHandler(Conductors::report);
  }

  /** One cycle. Returns how much it did, which for a receiver is about its bytes. */
  static int step(Agent agent) {
    try {
      return agent.doWork();
    } catch (Exception error) {
      report(error);
      return 0;
    }
  }

  static void run(Aeron client) {
    run(client.conductorAgentInvoker().agent(), MAX_CYCLES);
  }

  static void run(Agent agent) {
    run(agent, MAX_CYCLES);
  }

  static void run(Agent agent, Consumer<Exception> errors) {
    run(agent, MAX_CYCLES, errors);
  }

  static void run(Agent agent, int maxCycles) {
    run(agent, maxCycles, Conductors::report);
  }

  /** Not through the invoker, which an interrupt stops for good. */
  private static void run(Agent agent, int maxCycles, Consumer<Exception> errors) {
    try {
      int cycles = 0;
      while (cycles < maxCycles && agent.doWork() > 0) {
        cycles++;
      }
    } catch (Exception error) {
      errors.accept(error);
    }
  }
}
