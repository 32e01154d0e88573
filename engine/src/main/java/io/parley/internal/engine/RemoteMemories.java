package io.parley.internal.engine;

import io.parley.internal.linux.Libc;
import io.parley.internal.rdma.CmaMemory;
import io.parley.internal.remote.Backend;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the back ends that the settings ask for. */
public final class RemoteMemories {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteMemories.class);

  private RemoteMemories() {}

  /** Best first. */
  public static List<RemoteMemory> open(Settings settings) {
    try {
      return switch (settings.remoteMemory) {
        case NONE -> List.of();
        case AUTO -> Libc.isAvailable() ? List.of(CmaMemory.open()) : List.of();
        case CMA -> List.of(CmaMemory.open());
      };
    } catch (RemoteMemoryException unavailable) {
      throw new IllegalArgumentException(
          "parley.remote-memory names a back end that is unavailable: " + unavailable.getMessage(),
          unavailable);
    }
  }

  static void report(Backend backend, RemoteMemoryException problem) {
    LOG.debug("Streaming instead of using {}", backend, problem);
  }
}
