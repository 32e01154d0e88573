package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.MemoryFile;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.function.Consumer;

/** One peer's key table and regions, mapped as they are needed. */
final class MappedPeer extends SegmentPeer {
  /** Beyond this, the region that was used longest ago is unmapped. */
  private static final int MAX_MAPPINGS = 256;

  private static final long PID = ProcessHandle.current().pid();

  private record Mapping(Arena arena, MemorySegment memory, long nonce) {
    boolean isLive() {
      return SharedRegion.hasNonce(memory, nonce);
    }
  }

  private final long pid;
  private final Mapping control;
  private final MemorySegment table;
  private final LinkedHashMap<Long, Mapping> regions = new LinkedHashMap<>(16, 0.75f, true);

  /** An address is a pid, and the descriptor and nonce of the region that holds the key table. */
  MappedPeer(LongBuffer address, Consumer<CopyingPeer> onClose) throws RemoteMemoryException {
    super(onClose);
    this.pid = address.get();
    this.control =
        map(pid, (int) address.get(), SharedRegion.HEADER_BYTES + KeyTable.BYTES, address.get());
    this.table = control.memory.asSlice(SharedRegion.HEADER_BYTES);
  }

  @Override
  MemorySegment resolve(Transfer transfer) throws RemoteMemoryException {
    long record = KeyTable.recordOf(transfer.key);
    long descriptor = table.get(JAVA_LONG, record + MappedMemory.DESCRIPTOR_AT);
    long nonce = table.get(JAVA_LONG, record + MappedMemory.NONCE_AT);
    long regionBytes = table.get(JAVA_LONG, record + MappedMemory.REGION_BYTES_AT);
    // Checked after the reads, since the record may be reused as soon as its key has ended.
    VarHandle.loadLoadFence();
    String problem =
        control.isLive() ? KeyTable.check(table, record, transfer) : KeyCheck.WRONG_KEY;
    if (problem != null) {
      throw new RemoteMemoryException(problem);
    }
    Mapping region = regions.get(nonce);
    if (region == null) {
      dropClosedRegions();
      if (regions.size() == MAX_MAPPINGS) {
        regions.pollFirstEntry().getValue().arena.close();
      }
      region = map(pid, (int) descriptor, regionBytes, nonce);
      regions.put(nonce, region);
    }
    long bytes = transfer.local.byteSize();
    if (!region.isLive()) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    } else if (transfer.address < SharedRegion.HEADER_BYTES
        || transfer.address > region.memory.byteSize() - bytes) {
      throw new RemoteMemoryException(KeyCheck.OUT_OF_BOUNDS);
    }
    return region.memory.asSlice(transfer.address, bytes);
  }

  @Override
  void write(Transfer transfer) throws RemoteMemoryException {
    MemorySegment target = resolve(transfer);
    long gate = KeyTable.recordOf(transfer.key) + MappedMemory.GATE_AT;
    long open = MappedMemory.openGate(transfer.key);
    if (!MappedMemory.WORD.compareAndSet(table, gate, open, PID)) {
      throw new RemoteMemoryException(KeyCheck.NOT_WRITABLE);
    }
    try {
      transfer.emptyInto(target);
    } finally {
      MappedMemory.WORD.compareAndSet(table, gate, PID, open);
    }
  }

  /** A mapping here would keep the pages of a closed arena in use. */
  @Override
  void dropClosedRegions() {
    regions
        .values()
        .removeIf(
            region -> {
              boolean closed = !region.isLive();
              if (closed) {
                region.arena.close();
              }
              return closed;
            });
  }

  @Override
  public void close() {
    super.close();
    regions.values().forEach(region -> region.arena.close());
    regions.clear();
    if (control.arena.scope().isAlive()) {
      control.arena.close();
    }
  }

  private static Mapping map(long pid, int descriptor, long bytes, long nonce)
      throws RemoteMemoryException {
    Path path = MemoryFile.path(pid, descriptor);
    Arena arena = Arena.ofShared();
    try {
      // The descriptor may have been closed, and reused for something that must not be opened.
      if (bytes >= SharedRegion.HEADER_BYTES
          && Files.readSymbolicLink(path).toString().startsWith("/memfd:parley")) {
        var mapping = new Mapping(arena, MemoryFile.map(path, bytes, false, arena), nonce);
        if (mapping.isLive()) {
          return mapping;
        }
      }
      throw new NoSuchFileException(path.toString());
    } catch (IOException failure) {
      arena.close();
      String why =
          failure instanceof NoSuchFileException
              ? "its arena was closed, or the process is gone or out of sight"
              : failure.toString();
      throw new RemoteMemoryException("cannot map the memory of process " + pid + ": " + why);
    }
  }
}
