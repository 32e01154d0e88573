package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.Processes;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.wire.Backend;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Peers on this host map {@link SharedArena} memory and copy from and to it directly. They map the
 * key table too, whose records here also say which region holds the segment, and have a gate.
 *
 * <p>A gate is 0 when shut. Open, it holds the key; a writer swaps in its pid for each chunk. So
 * once the owner has shut it, or seen that writer exit, nothing more is written.
 */
public final class MappedMemory extends CopyingMemory {
  static final long GATE_AT = KeyTable.EXTRA_AT;
  static final long DESCRIPTOR_AT = GATE_AT + 8;
  static final long NONCE_AT = GATE_AT + 16;
  static final long REGION_BYTES_AT = GATE_AT + 24;
  static final VarHandle WORD = JAVA_LONG.varHandle();

  private static final Logger LOG = LoggerFactory.getLogger(MappedMemory.class);
  private static final long QUIET_WAIT_NS = 5_000_000_000L;

  private final SharedRegion region;
  private final MemorySegment table;
  private final KeyTable keys;

  private final class Key implements Registration {
    final long key;
    final long address;
    private boolean waiting;
    private boolean explained;
    private long waitingSinceNs;

    Key(long key, long address) {
      this.key = key;
      this.address = address;
    }

    @Override
    public long key() {
      return key;
    }

    @Override
    public long address() {
      return address;
    }

    @Override
    public boolean revoke() {
      // A writer that holds the gate opens it again, and must not then begin another chunk.
      keys.strikeOut(key);
      long gate = KeyTable.recordOf(key) + GATE_AT;
      long holder = (long) WORD.compareAndExchange(table, gate, openGate(key), 0L);
      if (holder <= 0
          || (Processes.hasExited(holder) && WORD.compareAndSet(table, gate, holder, 0L))) {
        return true;
      }
      explainLongWait(holder);
      return false;
    }

    private void explainLongWait(long writer) {
      long now = System.nanoTime();
      if (!waiting) {
        waiting = true;
        waitingSinceNs = now;
      } else if (!explained && now - waitingSinceNs >= QUIET_WAIT_NS) {
        explained = true;
        LOG.warn(
            "A request or a window cannot end, because process {} has stopped in the middle of"
                + " writing to its memory. Resume that process, or kill it",
            writer);
      }
    }

    @Override
    public void release() {
      WORD.setRelease(table, KeyTable.recordOf(key) + GATE_AT, 0L);
      keys.remove(key);
    }
  }

  private MappedMemory(SharedRegion region) {
    this.region = region;
    this.table = region.mapping.asSlice(SharedRegion.HEADER_BYTES);
    this.keys = new KeyTable(table);
  }

  public static MappedMemory open() throws RemoteMemoryException {
    if (SharedArena.LACK.isPresent()) {
      throw new RemoteMemoryException("mapped memory " + SharedArena.LACK.get());
    }
    try {
      return new MappedMemory(new SharedRegion(KeyTable.BYTES));
    } catch (IOException failure) {
      throw new RemoteMemoryException("cannot make shared memory", failure);
    }
  }

  /** Negative, so that it is no pid. */
  static long openGate(long key) {
    return key | Long.MIN_VALUE;
  }

  @Override
  public Backend backend() {
    return Backend.MAPPED;
  }

  @Override
  public byte[] address() {
    return Words.encode(ProcessHandle.current().pid(), region.descriptor, region.nonce);
  }

  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    return access == Access.LOCAL || SharedRegion.of(memory) != null;
  }

  @Override
  public Registration register(MemorySegment memory, Access access) throws RemoteMemoryException {
    if (access == Access.LOCAL) {
      return Unregistered.INSTANCE;
    }
    SharedRegion home = SharedRegion.of(memory);
    if (home == null) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    }
    long offset = memory.address() - home.address();
    long key = keys.add(offset, memory.byteSize());
    long record = KeyTable.recordOf(key);
    table.set(JAVA_LONG, record + DESCRIPTOR_AT, home.descriptor);
    table.set(JAVA_LONG, record + NONCE_AT, home.nonce);
    table.set(JAVA_LONG, record + REGION_BYTES_AT, home.bytes());
    WORD.setRelease(table, record + GATE_AT, access == Access.WRITE ? openGate(key) : 0L);
    return new Key(key, offset);
  }

  @Override
  public void close() {
    super.close();
    region.close();
  }

  @Override
  CopyingPeer reach(byte[] address, Consumer<CopyingPeer> onClose) throws RemoteMemoryException {
    return new MappedPeer(Words.decode(address, 3, backend()), onClose);
  }
}
