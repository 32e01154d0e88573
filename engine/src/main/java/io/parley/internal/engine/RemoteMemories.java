package io.parley.internal.engine;

import io.parley.internal.rdma.CmaMemory;
import io.parley.internal.rdma.InJvmMemory;
import io.parley.internal.rdma.MappedMemory;
import io.parley.internal.remote.Backend;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the back ends that the settings ask for. */
public final class RemoteMemories {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteMemories.class);

  private RemoteMemories() {}

  /** Best first. {@code oneJvm} says that all peers are threads of this JVM. */
  static List<RemoteMemory> open(Settings settings, boolean oneJvm) {
    return switch (settings.remoteMemory) {
      case NONE -> List.of();
      case AUTO -> oneJvm ? List.of(new InJvmMemory()) : whateverWorks(settings);
      case MAPPED -> forced(Backend.MAPPED, settings);
      case CMA -> forced(Backend.CMA, settings);
    };
  }

  public static RemoteMemory open(Backend backend, Settings settings) throws RemoteMemoryException {
    return switch (backend) {
      case IN_JVM -> new InJvmMemory();
      case MAPPED -> MappedMemory.open();
      case CMA -> CmaMemory.open();
      case LIBFABRIC -> throw new RemoteMemoryException("no libfabric back end is built in");
    };
  }

  private static List<RemoteMemory> whateverWorks(Settings settings) {
    var memories = new ArrayList<RemoteMemory>();
    for (Backend backend : List.of(Backend.MAPPED, Backend.CMA)) {
      try {
        memories.add(open(backend, settings));
      } catch (RemoteMemoryException unavailable) {
        report(backend, unavailable);
      }
    }
    return memories;
  }

  private static List<RemoteMemory> forced(Backend backend, Settings settings) {
    try {
      RemoteMemory memory = open(backend, settings);
      try {
        // Opening is not enough: a system may forbid the calls that reach a peer.
        memory.attach(memory.address()).close();
      } catch (RemoteMemoryException forbidden) {
        memory.close();
        throw forbidden;
      }
      return List.of(memory);
    } catch (RemoteMemoryException unavailable) {
      throw new IllegalArgumentException(
          "parley.remote-memory is "
              + backend
              + ", which is unavailable: "
              + unavailable.getMessage()
              + "; set it to auto, or see bin/parley doctor",
          unavailable);
    }
  }

  static void report(Backend backend, RemoteMemoryException problem) {
    LOG.debug("Streaming instead of using {}", backend, problem);
  }
}
