package io.parley.internal.rdma;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Between endpoints of one JVM, where any segment can be handed over as it is. */
public final class InJvmMemory extends CopyingMemory {
  private static final Map<Long, InJvmMemory> ENDS = new ConcurrentHashMap<>();

  private final long name = Secrets.one();
  private final SplittableRandom keyBits = new SplittableRandom(Secrets.one());
  private final Map<Long, Region> regions = new ConcurrentHashMap<>();

  private final class Region implements Registration {
    final long key = keyBits.nextLong();
    final MemorySegment memory;

    /** Puts under way, or -1 once none may begin. */
    final AtomicInteger gate;

    Region(MemorySegment memory, boolean writable) {
      this.memory = memory;
      this.gate = new AtomicInteger(writable ? 0 : -1);
    }

    @Override
    public long key() {
      return key;
    }

    @Override
    public long address() {
      return 0;
    }

    @Override
    public boolean revoke() {
      // No other put may begin while one that is under way keeps the gate open.
      regions.remove(key);
      return gate.compareAndExchange(0, -1) <= 0;
    }

    @Override
    public void release() {
      regions.remove(key);
    }

    MemorySegment rangeOf(Transfer transfer) throws RemoteMemoryException {
      if (transfer.address < 0
          || transfer.address > memory.byteSize() - transfer.local.byteSize()) {
        throw new RemoteMemoryException(KeyCheck.OUT_OF_BOUNDS);
      }
      return memory.asSlice(transfer.address, transfer.local.byteSize());
    }
  }

  public InJvmMemory() {
    ENDS.put(name, this);
  }

  @Override
  public Backend backend() {
    return Backend.IN_JVM;
  }

  @Override
  public byte[] address() {
    return Words.encode(name);
  }

  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    return true;
  }

  @Override
  public Registration register(MemorySegment memory, Access access) {
    if (access == Access.LOCAL) {
      return Unregistered.INSTANCE;
    }
    var region = new Region(memory, access == Access.WRITE);
    regions.put(region.key, region);
    return region;
  }

  @Override
  public void close() {
    super.close();
    ENDS.remove(name);
    regions.clear();
  }

  @Override
  CopyingPeer reach(byte[] address, Consumer<CopyingPeer> onClose) throws RemoteMemoryException {
    InJvmMemory target = ENDS.get(Words.decode(address, 1, backend()).get());
    if (target == null) {
      throw new RemoteMemoryException("the peer is not in this JVM");
    }
    return new SegmentPeer(onClose) {
      @Override
      MemorySegment resolve(Transfer transfer) throws RemoteMemoryException {
        return target.regionOf(transfer).rangeOf(transfer);
      }

      @Override
      void write(Transfer transfer) throws RemoteMemoryException {
        Region region = target.regionOf(transfer);
        if (region.gate.getAndUpdate(writers -> writers < 0 ? writers : writers + 1) < 0) {
          throw new RemoteMemoryException(KeyCheck.NOT_WRITABLE);
        }
        try {
          transfer.emptyInto(region.rangeOf(transfer));
        } finally {
          region.gate.decrementAndGet();
        }
      }
    };
  }

  private Region regionOf(Transfer transfer) throws RemoteMemoryException {
    Region region = regions.get(transfer.key);
    if (region == null) {
      throw new RemoteMemoryException(KeyCheck.WRONG_KEY);
    }
    return region;
  }
}
