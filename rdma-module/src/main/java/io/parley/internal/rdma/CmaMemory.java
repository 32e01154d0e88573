package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.linux.Libc;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.wire.Backend;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Cross-memory attach: the kernel copies from another process's native memory. It only reads, since
 * nothing could revoke a writer. An address is a pid, a nonce, and where the nonce and the key
 * table lie.
 */
public final class CmaMemory extends CopyingMemory {
  private final Arena arena = Arena.ofShared();
  private final MemorySegment table = arena.allocate(KeyTable.BYTES, KeyTable.RECORD_BYTES);
  private final MemorySegment nonce = arena.allocateFrom(JAVA_LONG, Secrets.one());
  private final KeyTable keys = new KeyTable(table);

  private record Key(KeyTable keys, long key, long address) implements Registration {
    @Override
    public void release() {
      keys.remove(key);
    }
  }

  private CmaMemory() {}

  public static CmaMemory open() throws RemoteMemoryException {
    Optional<String> lack = Libc.lackOf("process_vm_readv");
    if (lack.isPresent()) {
      throw new RemoteMemoryException("cross-memory attach " + lack.get());
    }
    return new CmaMemory();
  }

  @Override
  public Backend backend() {
    return Backend.CMA;
  }

  @Override
  public byte[] address() {
    long pid = ProcessHandle.current().pid();
    return Words.encode(pid, nonce.get(JAVA_LONG, 0), nonce.address(), table.address());
  }

  @Override
  CopyingPeer reach(byte[] address, Consumer<CopyingPeer> onClose) throws RemoteMemoryException {
    LongBuffer in = Words.decode(address, 4, backend());
    return new CmaPeer(new CmaPeer.Address((int) in.get(), in.get(), in.get(), in.get()), onClose);
  }

  /** The collector may move anything on the heap. */
  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    // A peer would read whatever has taken the place of freed memory.
    return memory.isNative() && access != Access.WRITE && memory.scope().isAlive();
  }

  @Override
  public Registration register(MemorySegment memory, Access access) throws RemoteMemoryException {
    return access == Access.LOCAL
        ? Unregistered.INSTANCE
        : new Key(keys, keys.add(memory.address(), memory.byteSize()), memory.address());
  }

  @Override
  public MemorySegment allocateStaging(long bytes) {
    return arena.allocate(bytes, 64);
  }

  @Override
  public void close() {
    super.close();
    table.fill((byte) 0);
    nonce.fill((byte) 0);
    arena.close();
  }
}
