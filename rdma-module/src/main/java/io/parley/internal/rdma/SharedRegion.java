package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.linux.AliasMapping;
import io.parley.internal.linux.MemoryFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A mapping that peers on this host can map too. It is unmapped only when its arena has closed and
 * every hold is released, so a back end that keeps raw addresses can delay that.
 *
 * <p>Its first page holds a nonce, which is zeroed when the arena closes. By it a peer knows that
 * it opened the right file, and when to unmap.
 */
public final class SharedRegion {
  static final long HEADER_BYTES = 4096;
  private static final VarHandle NONCE = JAVA_LONG.varHandle();
  private static final ConcurrentSkipListMap<Long, SharedRegion> BY_ADDRESS =
      new ConcurrentSkipListMap<>();

  final int descriptor;
  final long nonce = Secrets.one();

  /** All of it, header included, under a scope that outlasts the user's. */
  final MemorySegment mapping;

  private final Arena arena = Arena.ofShared();
  private final AtomicInteger holds = new AtomicInteger(1);
  private final List<Runnable> closeListeners = new ArrayList<>();
  private boolean closed;

  SharedRegion(long usableBytes) throws IOException {
    descriptor = MemoryFile.create("parley");
    try {
      mapping =
          MemoryFile.map(
              MemoryFile.path(ProcessHandle.current().pid(), descriptor),
              HEADER_BYTES + usableBytes,
              true,
              arena);
    } catch (IOException | RuntimeException failure) {
      MemoryFile.close(descriptor);
      throw failure;
    }
    NONCE.setVolatile(mapping, 0L, nonce);
    BY_ADDRESS.put(mapping.address(), this);
  }

  /** The region of an open arena that holds all of this memory, if any. */
  public static @Nullable SharedRegion of(MemorySegment memory) {
    Map.Entry<Long, SharedRegion> below =
        memory.isNative() ? BY_ADDRESS.floorEntry(memory.address()) : null;
    if (below == null) {
      return null;
    }
    SharedRegion region = below.getValue();
    // A closed arena's address may have been reused.
    boolean inside = memory.address() + memory.byteSize() <= region.address() + region.bytes();
    return inside && memory.scope().isAlive() ? region : null;
  }

  static boolean hasNonce(MemorySegment mapping, long expected) {
    return expected != 0 && (long) NONCE.getVolatile(mapping, 0L) == expected;
  }

  public long address() {
    return mapping.address();
  }

  public long bytes() {
    return mapping.byteSize();
  }

  /** Maps some of this region's memory again, at other addresses. The caller must hold it. */
  public AliasMapping alias(MemorySegment part) throws IOException {
    return new AliasMapping(descriptor, part.address() - address(), part.byteSize());
  }

  /** Keeps it mapped until {@link #release}. False if it is too late. */
  public boolean hold() {
    return holds.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  public void release() {
    if (holds.decrementAndGet() == 0) {
      MemoryFile.close(descriptor);
      arena.close();
    }
  }

  /** Runs the listener when the region's arena closes, on that thread; at once if it has. */
  public void onClose(Runnable listener) {
    synchronized (this) {
      if (!closed) {
        closeListeners.add(listener);
        return;
      }
    }
    listener.run();
  }

  /** For a listener whose owner closes first. */
  public synchronized void forget(Runnable listener) {
    closeListeners.remove(listener);
  }

  void close() {
    List<Runnable> listeners;
    synchronized (this) {
      closed = true;
      listeners = List.copyOf(closeListeners);
    }
    BY_ADDRESS.remove(address());
    NONCE.setVolatile(mapping, 0L, 0L);
    listeners.forEach(Runnable::run);
    release();
  }
}
