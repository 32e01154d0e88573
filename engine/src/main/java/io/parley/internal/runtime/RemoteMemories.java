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
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the back ends that the settings ask for. */
public final class RemoteMemories {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteMemories.class);

  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private RemoteMemories() {}

  /** What processes try, best first. */
  public static List<Backend> wanted(Settings settings) {
    return switch (settings.remoteMemory) {
      case NONE -> List.of();
      case MAPPED -> List.of(Backend.MAPPED);
      case CMA -> List.of(Backend.CMA);
      case LIBFABRIC -> List.of(Backend.LIBFABRIC);
      case AUTO ->
          settings.link.forcesNetwork()
              ? List.of()
              : LibfabricMemory.hasHardware()
                  ? List.of(Backend.MAPPED, Backend.CMA, Backend.LIBFABRIC)
                  : List.of(Backend.MAPPED, Backend.CMA);
    };
  }

  /** {@code address} is the one on which the endpoint listens, which picks an RDMA device. */
  public static RemoteMemory open(Backend backend, Settings settings, String address)
      throws RemoteMemoryException {
    return switch (backend) {
      case IN_JVM -> new InJvmMemory();
      case MAPPED -> MappedMemory.open();
      case CMA -> CmaMemory.open();
      case LIBFABRIC ->
          settings.remoteMemory == Settings.MemoryChoice.AUTO && LibfabricMemory.hasHardware()
              ? LibfabricMemory.openHardware(address, settings.peerTimeout)
              : LibfabricMemory.open(settings.libfabricProvider, address, settings.peerTimeout);
    };
  }

  /**
   * Best first. {@code oneJvm} says that this host's peers are threads joined by the in-JVM link.
   */
  public static List<RemoteMemory> open(Settings settings, boolean oneJvm) {
    return open(settings, oneJvm, settings.bindAddress);
  }

  /** For an endpoint that listens on this address. */
  public static List<RemoteMemory> open(Settings settings, boolean oneJvm, String address) {
    if (settings.remoteMemory != Settings.MemoryChoice.AUTO) {
      return wanted(settings).stream().map(backend -> forced(backend, settings, address)).toList();
    }
    var memories = new ArrayList<RemoteMemory>();
    boolean wantsRdma = settings.tls == Settings.TlsChoice.OFF;
    List<Backend> backends =
        !oneJvm
            ? wanted(settings)
            : wantsRdma && LibfabricMemory.hasHardware()
                ? List.of(Backend.IN_JVM, Backend.LIBFABRIC)
                : List.of(Backend.IN_JVM);
    for (Backend backend : backends) {
      try {
        memories.add(open(backend, settings, address));
      } catch (RemoteMemoryException unavailable) {
        if (backend == Backend.LIBFABRIC && wantsRdma && !WARNED.getAndSet(true)) {
          LOG.warn(
              "This host's RDMA device is not used, so messages take a slower path: {}",
              unavailable.getMessage());
        }
        report(backend, unavailable);
      }
    }
    return memories;
  }

  static void report(Backend backend, RemoteMemoryException problem) {
    LOG.debug("Streaming instead of using {}", backend, problem);
  }

  private static RemoteMemory forced(Backend backend, Settings settings, String address) {
    try {
      RemoteMemory memory = open(backend, settings, address);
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
