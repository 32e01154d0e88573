package io.parley.internal.rdma.fabric;

import io.parley.internal.layout.Layout;
import io.parley.internal.rdma.SharedRegion;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * This side's memory for gets and puts: kept mapped and, if the provider demands it, registered.
 * Registering is slow, so a bounded number stay cached until their scope closes.
 */
final class LocalMemory {
  static final int MAX_IDLE = 128;
  private static final long MAX_IDLE_BYTES = 1L << 30;

  private final Registrar registrar;
  private final TransmitQueue transmitQueue;
  private final boolean mustRegister;
  private final Map<Range, Entry> entries = new HashMap<>();

  /** Those that nobody uses, the longest idle first. */
  private final LinkedHashMap<Range, Entry> idle = new LinkedHashMap<>();

  private final Map<SharedRegion, Runnable> listeners = new HashMap<>();

  /** Filled by threads that close arenas, which must not call the provider. */
  private final Queue<SharedRegion> closedRegions = new ConcurrentLinkedQueue<>();

  private long idleBytes;

  /** With the scope, since a new arena may get a closed one's addresses. */
  private record Range(MemorySegment.Scope scope, long address, long bytes) {}

  /** One range, shared by its users: open registrations, and transfers in flight. */
  final class Entry implements Registration {
    private final Range range;
    private final MemorySegment memory;
    private final @Nullable SharedRegion home;
    private Registrar.@Nullable Pinned pinned;
    private int users;

    private Entry(Range range, MemorySegment memory, @Nullable SharedRegion home) {
      this.range = range;
      this.memory = memory;
      this.home = home;
    }

    /** No peer can use it. */
    @Override
    public long key() {
      return 0;
    }

    @Override
    public long address() {
      return 0;
    }

    @Override
    public void release() {
      if (--users == 0 && entries.containsKey(range)) {
        idle.put(range, this);
        idleBytes += range.bytes;
        if (pinned == null || !range.scope.isAlive()) {
          evict(this);
        }
        while (idle.size() > MAX_IDLE || idleBytes > MAX_IDLE_BYTES) {
          evict(idle.firstEntry().getValue());
        }
      }
    }

    void retain() {
      if (users++ == 0) {
        leaveIdle(this);
      }
    }

    /** Whether it is in use, and holds all of this memory. */
    boolean covers(MemorySegment part) {
      long offset = part.address() - range.address;
      return users > 0 && part.isNative() && offset >= 0 && offset <= range.bytes - part.byteSize();
    }

    /** Registers again if the region was closed along with an endpoint. */
    long descriptor() throws FabricException {
      if (!mustRegister) {
        return 0;
      }
      if (pinned == null || !pinned.isOpen()) {
        pinned = registrar.pin(memory, Domain.FI_READ | Domain.FI_WRITE, transmitQueue.endpoint());
      }
      return pinned.descriptor;
    }
  }

  LocalMemory(Traits traits, Registrar registrar, TransmitQueue transmitQueue) {
    this.registrar = registrar;
    this.transmitQueue = transmitQueue;
    this.mustRegister = traits.demands(Traits.FI_MR_LOCAL);
  }

  /** {@code home} is null for the back end's own memory, which outlives every entry. */
  Entry acquire(MemorySegment memory, @Nullable SharedRegion home)
      throws FabricException, RemoteMemoryException {
    var range = new Range(memory.scope(), memory.address(), memory.byteSize());
    Entry entry = entries.get(range);
    if (entry == null) {
      if (home != null) {
        holdAndWatch(home);
      }
      entry = new Entry(range, memory, home);
      entries.put(range, entry);
    }
    entry.retain();
    try {
      entry.descriptor();
      return entry;
    } catch (FabricException failure) {
      entry.release();
      throw failure;
    }
  }

  void evictClosed() {
    for (SharedRegion closed; (closed = closedRegions.poll()) != null; ) {
      listeners.remove(closed);
      for (Entry entry : List.copyOf(idle.values())) {
        if (entry.home == closed) {
          evict(entry);
        }
      }
    }
  }

  /** Returns whether there were any. */
  boolean evictIdle() {
    List<Entry> all = List.copyOf(idle.values());
    all.forEach(this::evict);
    return !all.isEmpty();
  }

  /** Nothing may be posted any more. */
  void close() {
    List.copyOf(entries.values()).forEach(this::evict);
    listeners.forEach(SharedRegion::forget);
  }

  private void holdAndWatch(SharedRegion home) throws RemoteMemoryException {
    if (!home.hold()) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    }
    if (!listeners.containsKey(home)) {
      Runnable listener = () -> closedRegions.add(home);
      listeners.put(home, listener);
      home.onClose(listener);
    }
  }

  private void leaveIdle(Entry entry) {
    if (idle.remove(entry.range) != null) {
      idleBytes -= entry.range.bytes;
    }
  }

  private void evict(Entry entry) {
    leaveIdle(entry);
    entries.remove(entry.range);
    if (entry.pinned != null) {
      entry.pinned.close();
    }
    if (entry.home != null) {
      entry.home.release();
    }
  }
}
