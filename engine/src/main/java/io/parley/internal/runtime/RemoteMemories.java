package io.parley.internal.runtime;

import io.parley.internal.rdma.CmaMemory;
import io.parley.internal.rdma.InJvmMemory;
import io.parley.internal.rdma.MappedMemory;
import io.parley.internal.rdma.fabric.LibfabricMemory;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.settings.Settings;
import io.parley.internal.wire.Backend;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the back ends that the settings ask for. */
public final class RemoteMemories {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteMemories.class);

  private RemoteMemories() {}

  /** What processes try, best first. */
  public static List<Backend> wanted(Settings settings) {
    return switch (settings.remoteMemory) {
      case NONE -> List.of();
      case MAPPED -> List.of(Backend.MAPPED);
      case CMA -> List.of(Backend.CMA);
      case LIBFABRIC -> List.of(Backend.LIBFABRIC);
      case AUTO ->
          LibfabricMemory.hasHardware()
              ? List.of(Backend.MAPPED, Backend.CMA, Backend.LIBFABRIC)
              : List.of(Backend.MAPPED, Backend.CMA);
    };
  }

  public static RemoteMemory open(Backend backend, Settings settings) throws RemoteMemoryException {
    return switch (backend) {
      case IN_JVM -> new InJvmMemory();
      case MAPPED -> MappedMemory.open();
      case CMA -> CmaMemory.open();
      case LIBFABRIC -> LibfabricMemory.open(settings.libfabricProvider, settings.peerTimeout);
    };
  }

  /** Best first. {@code oneJvm} says that the peers are threads joined by the in-JVM link. */
  public static List<RemoteMemory> open(Settings settings, boolean oneJvm) {
    if (settings.remoteMemory != Settings.MemoryChoice.AUTO) {
      return wanted(settings).stream().map(backend -> forced(backend, settings)).toList();
    }
    var memories = new ArrayList<RemoteMemory>();
    for (Backend backend : oneJvm ? List.of(Backend.IN_JVM) : wanted(settings)) {
      try {
        memories.add(
            backend == Backend.LIBFABRIC
                ? LibfabricMemory.openHardware(settings.peerTimeout)
                : open(backend, settings));
      } catch (RemoteMemoryException unavailable) {
        report(backend, unavailable);
      }
    }
    return memories;
  }

  static void report(Backend backend, RemoteMemoryException problem) {
    LOG.debug("Streaming instead of using {}", backend, problem);
  }

  private static RemoteMemory forced(Backend backend, Settings settings) {
    try {
      RemoteMemory memory = open(backend, settings);
      try {
        // Opening is not enough: a system may forbid the calls that reach a peer.
        memory.attach(memory.address()).close();
      } catch (RemoteMemoryException forbidden) {
        memory.close();
        throw forbidden;
      }
      return memory;
    } catch (RemoteMemoryException unavailable) {
      throw new IllegalArgumentException(
          ("parley.remote-memory is %s, which is unavailable: %s; set it to auto, or see"
                  + " bin/parley doctor")
              .formatted(backend, unavailable.getMessage()),
          unavailable);
    }
  }
}
