package io.parley.testkit.internal;

import io.parley.internal.layout.Copy;
import io.parley.internal.layout.Layout;
import io.parley.internal.rdma.KeyCheck;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Simulated remote memory. Transfers copy late and finish in any order, and may be made to fail.
 */
public final class SimMemory implements RemoteMemory {
  /** Starts the message of a transfer that was made to fail. Its number follows. */
  static final String FAULT = "the simulation failed transfer #";

  private static final long TRANSFER_NS = 2_000;

  /** What the ends of one run share. */
  public static final class Fabric {
    final Timeline timeline;
    final Backend backend;
    final boolean takesHeap;
    final long maxTransferBytes;
    final List<SimMemory> ends = new ArrayList<>();
    boolean failsRegistrations;
    boolean failsTransfers;
    long serial;

    /** As {@link Backend#CMA} it only reads. */
    public Fabric(Timeline timeline, Backend backend, boolean takesHeap) {
      this.timeline = timeline;
      this.backend = backend;
      this.takesHeap = takesHeap;
      this.maxTransferBytes = timeline.dice.oneOf(1000, 10_000, 1 << 20);
    }
  }

  private final Fabric fabric;
  private final Timeline timeline;
  private final Runnable wake;
  private final int index;
  private final Task task;
  private final Map<Long, Region> regions = new HashMap<>();
  private final ArrayDeque<Runnable> due = new ArrayDeque<>();
  private final List<Peer> peers = new ArrayList<>();
  private final List<MemorySegment> staging = new ArrayList<>();
  private boolean vanished;

  private final class Region implements Registration {
    final long key = ++fabric.serial;
    final MemorySegment memory;
    Access access;

    Region(MemorySegment memory, Access access) {
      this.memory = memory;
      this.access = access;
    }

    @Override
    public long key() {
      return key;
    }

    @Override
    public long address() {
      return key << 40;
    }

    @Override
    public boolean revoke() {
      if (access == Access.WRITE && timeline.dice.oneIn(4)) {
        wake.run();
        return false;
      }
      access = access == Access.WRITE ? Access.READ : access;
      return true;
    }

    @Override
    public void release() {
      if (regions.remove(key) == null) {
        throw new AssertionError("a registration was released twice");
      }
    }
  }

  private final class Peer implements RemotePeer {
    final SimMemory target;
    final List<Transfer> inFlight = new ArrayList<>();
    boolean closed;

    Peer(SimMemory target) {
      this.target = target;
    }

    @Override
    public long maxTransferBytes() {
      return fabric.maxTransferBytes;
    }

    @Override
    public void get(Transfer transfer) throws RemoteMemoryException {
      start(transfer, false);
    }

    @Override
    public void put(Transfer transfer) throws RemoteMemoryException {
      start(transfer, true);
    }

    @Override
    public void close() {
      closed = true;
      while (!inFlight.isEmpty()) {
        inFlight.removeFirst().end("the peer is gone");
      }
    }

    private void start(Transfer transfer, boolean put) throws RemoteMemoryException {
      if (closed) {
        throw new RemoteMemoryException("the peer is gone");
      }
      inFlight.add(transfer);
      task.soon(
          TRANSFER_NS,
          () -> {
            due.add(() -> finish(transfer, put));
            wake.run();
          });
    }

    private void finish(Transfer transfer, boolean put) {
      if (closed) {
        return;
      }
      inFlight.remove(transfer);
      String problem =
          fabric.failsTransfers && timeline.dice.oneIn(4)
              ? FAULT + ++fabric.serial
              : target.copy(transfer, put);
      transfer.end(problem);
    }
  }

  /** {@code wake} is run when this end has something to poll for. */
  public SimMemory(Fabric fabric, Runnable wake) {
    this.fabric = fabric;
    this.timeline = fabric.timeline;
    this.wake = wake;
    this.index = fabric.ends.size();
    this.task = new Task(timeline, index, Task.MEMORY);
    fabric.ends.add(this);
  }

  @Override
  public Backend backend() {
    return fabric.backend;
  }

  @Override
  public byte[] address() {
    return ByteBuffer.allocate(Integer.BYTES).putInt(index).array();
  }

  @Override
  public RemotePeer attach(byte[] address) throws RemoteMemoryException {
    int other = address.length == Integer.BYTES ? ByteBuffer.wrap(address).getInt() : -1;
    if (other < 0 || other >= fabric.ends.size()) {
      throw new RemoteMemoryException("not a simulated address");
    }
    peers.add(new Peer(fabric.ends.get(other)));
    return peers.getLast();
  }

  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    return (memory.isNative() || fabric.takesHeap || access == Access.READ)
        && (access != Access.WRITE || fabric.backend != Backend.CMA);
  }

  @Override
  public Registration register(MemorySegment memory, Access access) throws RemoteMemoryException {
    // Without its staging buffer a transfer fails, and this fault promises that none does.
    if (fabric.failsRegistrations && !staging.contains(memory) && timeline.dice.oneIn(4)) {
      throw new RemoteMemoryException("the simulation failed a registration");
    }
    var region = new Region(memory, access);
    regions.put(region.key, region);
    return region;
  }

  @Override
  public MemorySegment allocateStaging(long bytes) {
    MemorySegment buffer = MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
    staging.add(buffer);
    return buffer;
  }

  @Override
  public void poll() {
    while (!due.isEmpty()) {
      due.remove().run();
    }
  }

  @Override
  public void close() {
    peers.forEach(Peer::close);
    regions.clear();
  }

  /** As when its process is killed: transfers fail at once, before the news can arrive. */
  void vanish() {
    vanished = true;
  }

  private @Nullable String copy(Transfer transfer, boolean put) {
    if (vanished) {
      return "its process is gone";
    }
    Region region = regions.get(transfer.key);
    if (region == null || region.access == Access.LOCAL || (put && region.access != Access.WRITE)) {
      return KeyCheck.WRONG_KEY;
    }
    String refusal =
        KeyCheck.refusal(transfer, transfer.key, region.address(), region.memory.byteSize());
    if (refusal != null) {
      return refusal;
    }
    long offset = transfer.address - region.address();
    try {
      MemorySegment remote = region.memory.asSlice(offset, transfer.local.byteSize());
      Copy.bytes(
          put ? transfer.local : remote, 0, put ? remote : transfer.local, 0, remote.byteSize());
      return null;
    } catch (IllegalStateException _) {
      return Layout.CLOSED_ARENA;
    }
  }
}
