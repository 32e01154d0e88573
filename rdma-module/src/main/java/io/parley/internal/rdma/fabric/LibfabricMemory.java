package io.parley.internal.rdma.fabric;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.Linux;
import io.parley.internal.rdma.SharedRegion;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.wire.Backend;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gets and puts through libfabric, which is loaded when the first end is opened. Providers keep raw
 * addresses, so it takes only memory whose unmapping it can delay: a {@link SharedRegion}, or its
 * own staging buffers.
 */
public final class LibfabricMemory implements RemoteMemory {
  private static final long PAGE = 4096;

  private final Domain domain;
  private final Arena arena = Arena.ofShared();
  private final TransmitQueue transmitQueue;
  private final LocalMemory local;
  private final Exports exports;
  private final FabricAddress address;
  private final Batch.Resources resources;
  private final List<FabricPeer> peers = new ArrayList<>();

  /** What was opened so far, the newest first. */
  private final ArrayDeque<Runnable> closers = new ArrayDeque<>();

  private final AtomicBoolean awaitsProofs = new AtomicBoolean(true);
  private List<String> passedOver = List.of();
  private boolean closed;

  /** Takes over the domain, even if it fails. */
  LibfabricMemory(Domain domain, Timeouts timeouts, MemlockWarning memlock)
      throws FabricException, RemoteMemoryException {
    this.domain = domain;
    closers.push(arena::close);
    closers.push(domain::close);
    try {
      Traits traits = domain.traits();
      var registrar = new Registrar(domain, memlock);
      transmitQueue = new TransmitQueue(domain, registrar, arena);
      local = new LocalMemory(traits, registrar, transmitQueue);
      registrar.whenFull(local::evictIdle);
      closers.push(local::close);
      closers.push(transmitQueue::takeAllBack);
      exports = new Exports(traits, registrar, domain.openTarget(), arena, timeouts);
      closers.push(exports::close);
      address = exports.publish();
      resources =
          new Batch.Resources(
              transmitQueue, new ScratchPool(local, arena), timeouts, traits.maxMessageBytes());
    } catch (FabricException | RemoteMemoryException | RuntimeException failure) {
      closers.forEach(Runnable::run);
      throw failure;
    }
  }

  /** Whether this host has an RDMA device. It does not load the library. */
  public static boolean hasHardware() {
    String[] devices = Linux.file("/sys/class/infiniband").toFile().list();
    return devices != null && devices.length > 0;
  }

  /**
   * Opens the named provider or, for "", the best one present, hardware first. Verbs takes the
   * device that has the address, if one does.
   *
   * @throws RemoteMemoryException saying why it cannot, and what to do about it
   */
  public static LibfabricMemory open(String provider, String address, Duration peerTimeout)
      throws RemoteMemoryException {
    return openFirst(Provider.named(provider), address, Traits.HONOURED, peerTimeout);
  }

  /** Opens efa or verbs, or throws as {@link #open}. */
  public static LibfabricMemory openHardware(String address, Duration peerTimeout)
      throws RemoteMemoryException {
    return openFirst(Provider.hardware(), address, Traits.HONOURED, peerTimeout);
  }

  /** The library's name for the provider in use, as in "verbs;ofi_rxm". */
  public String provider() {
    return domain.traits().provider();
  }

  /** Why the better providers did not open. */
  public List<String> passedOver() {
    return passedOver;
  }

  @Override
  public Backend backend() {
    return Backend.LIBFABRIC;
  }

  @Override
  public byte[] address() {
    return address.encode();
  }

  @Override
  public RemotePeer attach(byte[] peerAddress) throws RemoteMemoryException {
    checkOpen();
    var proof =
        new RouteProof(
            () -> {
              exports.poll();
              transmitQueue.poll();
            },
            awaitsProofs);
    var peer = new FabricPeer(resources, address.decodePeer(peerAddress), proof, peers::remove);
    peers.add(peer);
    return peer;
  }

  /** Memory is not opened to writes that nothing could stop. */
  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    if (access == Access.WRITE && (memory.isReadOnly() || domain.traits().cachesKeys())) {
      return false;
    }
    return SharedRegion.of(memory) != null || (access == Access.LOCAL && isStaging(memory));
  }

  @Override
  public Registration register(MemorySegment memory, Access access) throws RemoteMemoryException {
    checkOpen();
    SharedRegion home = SharedRegion.of(memory);
    try {
      if (access == Access.LOCAL && (home != null || isStaging(memory))) {
        return local.acquire(memory, home);
      } else if (home != null && accepts(memory, access)) {
        return exports.add(memory, home, access == Access.WRITE);
      }
    } catch (FabricException | IOException failure) {
      throw new RemoteMemoryException("cannot register " + memory.byteSize() + " bytes", failure);
    }
    throw new RemoteMemoryException(
        memory.scope().isAlive()
            ? "libfabric cannot register this kind of memory"
            : Layout.CLOSED_ARENA);
  }

  @Override
  public MemorySegment allocateStaging(long bytes) throws RemoteMemoryException {
    checkOpen();
    return arena.allocate(bytes, PAGE);
  }

  @Override
  public void poll() {
    if (!closed) {
      exports.poll();
      local.evictClosed();
      transmitQueue.poll();
      for (int i = 0; i < peers.size(); i++) {
        peers.get(i).advance();
      }
    }
  }

  /** It serves peers too, so that one that comes after the last key has ended gets its refusal. */
  @Override
  public void tidy() {
    if (peers.stream().anyMatch(FabricPeer::isBeingProven)) {
      poll();
    } else if (!closed) {
      exports.poll();
      local.evictClosed();
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      List.copyOf(peers).forEach(FabricPeer::close);
      closers.forEach(Runnable::run);
    }
  }

  static LibfabricMemory openFirst(
      List<Provider> providers, String address, int mrMode, Duration peerTimeout)
      throws RemoteMemoryException {
    Library library = Library.load();
    var reasons = new ArrayList<String>();
    for (Provider provider : providers) {
      try {
        var domain = new NativeDomain(Info.query(library, provider, address, mrMode));
        var opened =
            new LibfabricMemory(domain, Timeouts.of(peerTimeout), MemlockWarning.OF_PROCESS);
        opened.passedOver = reasons;
        return opened;
      } catch (FabricException failure) {
        reasons.add(provider + " " + explain(provider, failure));
      }
    }
    throw new RemoteMemoryException("no usable libfabric provider: " + String.join("; ", reasons));
  }

  private static String explain(Provider provider, FabricException failure) {
    return switch (failure.error) {
      case FabricException.ENOSYS -> "needs libfabric 1.17 or later";
      case FabricException.ENODATA ->
          switch (provider) {
            case EFA -> "found no device (it needs an EFA interface and its driver)";
            case VERBS -> "found no device (it needs an RDMA interface with an IP address)";
            case NET, TCP, SOCKETS -> "is not in this libfabric, or FI_PROVIDER leaves it out";
          };
      default ->
          "failed in "
              + failure.getMessage()
              + (failure.suggestsMemlock() ? ". " + MemlockWarning.advice() : "");
    };
  }

  private boolean isStaging(MemorySegment memory) {
    return memory.scope().equals(arena.scope());
  }

  private void checkOpen() throws RemoteMemoryException {
    if (closed) {
      throw new RemoteMemoryException("the libfabric back end is closed");
    }
  }
}
