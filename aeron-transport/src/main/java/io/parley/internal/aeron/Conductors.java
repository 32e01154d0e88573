package io.parley.internal.aeron;

import io.aeron.Aeron;
import io.aeron.RethrowingErrorHandler;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.nio.file.Path;
import java.time.Duration;
import org.agrona.ErrorHandler;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.NoOpLock;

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

  private static final int MAX_CYCLES = 16;

  private Conductors() {}

  static Aeron.Context clientContext(Path directory, ErrorHandler errors) {
    LibraryVersions.check();
    return new Aeron.Context()
        .aeronDirectoryName(directory.toString())
        .useConductorAgentInvoker(true)
        .clientLock(NoOpLock.INSTANCE)
        .driverTimeoutMs(DRIVER_TIMEOUT.toMillis())
        // A fragment whose handler throws is consumed all the same, so the reader must learn of it.
        .subscriberErrorHandler(RethrowingErrorHandler.INSTANCE)
        .errorHandler(errors);
  }

  static MediaDriver.Context driverContext(Path directory, ErrorHandler errors) {
    return new MediaDriver.Context()
        .aeronDirectoryName(directory.toString())
        .threadingMode(ThreadingMode.INVOKER)
        .asyncTaskExecutorThreads(0)
        .termBufferSparseFile(false)
        .lowStorageWarningThreshold(0)
        .clientLivenessTimeoutNs(CLIENT_TIMEOUT.toNanos())
        .publicationUnblockTimeoutNs(CLIENT_TIMEOUT.plusDays(1).toNanos())
        .errorHandler(errors);
  }

  /** One cycle. Returns how much it did, which for a receiver is about its bytes. */
  static int step(Agent agent, ErrorHandler errors) {
    try {
      return agent.doWork();
    } catch (Exception error) {
      errors.onError(error);
      return 0;
    }
  }

  static void run(Aeron client, ErrorHandler errors) {
    run(client.conductorAgentInvoker().agent(), MAX_CYCLES, errors);
  }

  static void run(Agent agent, ErrorHandler errors) {
    run(agent, MAX_CYCLES, errors);
  }

  /** Not through the invoker, which an interrupt stops for good. */
  static void run(Agent agent, int maxCycles, ErrorHandler errors) {
    try {
      int cycles = 0;
      while (cycles < maxCycles && agent.doWork() > 0) {
        cycles++;
      }
    } catch (Exception error) {
      errors.onError(error);
    }
  }
}
