package io.parley.internal.request;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A back end that gets and puts, and checks keys and bounds as a real one must. */
final class CheckingMemory implements RemoteMemory, RemotePeer {
  /** What two ends share: their registrations, by key. Released ones are null. */
  static final class Table {
    private final List<Region> regions = new ArrayList<>();
  }

  private record Region(MemorySegment memory, Access access) {}

  private record Started(Transfer transfer, boolean put) {}

  private record Key(Table table, long key, long address) implements Registration {
    @Override
    public void release() {
      if (table.regions.set((int) key, null) == null) {
        throw new AssertionError("a registration was released twice");
      }
    }
  }

  private final Table table;
  private final Queue<Started> inFlight = new ArrayDeque<>();

  CheckingMemory(Table table) {
    this.table = table;
  }

  @Override
  public Backend backend() {
    return Backend.MAPPED;
  }

  @Override
  public byte[] address() {
    return new byte[1];
  }

  @Override
  public RemotePeer attach(byte[] address) {
    return this;
  }

  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    return true;
  }

  @Override
  public Registration register(MemorySegment memory, Access access) {
    table.regions.add(new Region(memory, access));
    return new Key(table, table.regions.size() - 1, 0);
  }

  @Override
  public MemorySegment allocateStaging(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }

  @Override
  public long maxTransferBytes() {
    return 4096;
  }

  @Override
  public void get(Transfer transfer) {
    inFlight.add(new Started(transfer, false));
  }

  @Override
  public void put(Transfer transfer) {
    inFlight.add(new Started(transfer, true));
  }

  /** One transfer at a time, so that frames can arrive in between. */
  @Override
  public void poll() {
    if (inFlight.poll() instanceof Started(Transfer transfer, boolean put)) {
      long bytes = transfer.local.byteSize();
      boolean known = transfer.key >= 0 && transfer.key < table.regions.size();
      Region region = known ? table.regions.get((int) transfer.key) : null;
      if (region == null
          || region.access == Access.LOCAL
          || (put && region.access != Access.WRITE)
          || transfer.address < 0
          || transfer.address > region.memory.byteSize() - bytes) {
        transfer.end("the key or the range is wrong");
        return;
      }
      MemorySegment remote = region.memory.asSlice(transfer.address, bytes);
      (put ? remote : transfer.local).copyFrom(put ? transfer.local : remote);
      transfer.end(null);
    }
  }

  @Override
  public void close() {
    while (!inFlight.isEmpty()) {
      inFlight.remove().transfer.end("closed");
    }
  }
}
