package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.VectoredRead;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads from one process, several transfers to a system call. After the data, the same call fetches
 * each key's record and the process's nonce, which shows that the key and the pid were still good.
 */
final class CmaPeer extends CopyingPeer {
  private static final int MAX_BATCH = 32;

  record Address(int pid, long nonce, long nonceAt, long tableAt) {}

  private final Address address;
  private final Arena arena = Arena.ofAuto();
  private final VectoredRead call = new VectoredRead(arena, 2 * MAX_BATCH + 1);
  private final MemorySegment records =
      arena.allocate(MAX_BATCH * KeyTable.RECORD_BYTES, Long.BYTES);
  private final MemorySegment nonce = arena.allocate(JAVA_LONG);
  private final List<Transfer> batch = new ArrayList<>();

  CmaPeer(Address address, Consumer<CopyingPeer> onClose) throws RemoteMemoryException {
    super(onClose);
    this.address = address;
    String problem = readWithNonce(nonce);
    if (problem != null) {
      throw new RemoteMemoryException(problem);
    }
  }

  @Override
  public void put(Transfer transfer) throws RemoteMemoryException {
    throw new RemoteMemoryException("cross-memory attach is used only to read");
  }

  @Override
  void copySome() {
    if (gets.isEmpty()) {
      return;
    }
    MemorySegment guard = gets.element().local;
    batch.clear();
    for (long bytes = 0;
        bytes < MAX_POLL_BYTES
            && batch.size() < MAX_BATCH
            && !gets.isEmpty()
            && gets.element().local.scope().equals(guard.scope()); ) {
      Transfer transfer = gets.remove();
      batch.add(transfer);
      call.add(transfer.local.address(), transfer.address, transfer.local.byteSize());
      bytes += transfer.local.byteSize();
    }
    for (int i = 0; i < batch.size(); i++) {
      call.add(
          records.address() + i * KeyTable.RECORD_BYTES,
          address.tableAt + KeyTable.recordOf(batch.get(i).key),
          KeyTable.RECORD_BYTES);
    }
    String batchProblem = readWithNonce(guard);
    for (int i = 0; i < batch.size(); i++) {
      Transfer transfer = batch.get(i);
      String problem =
          batchProblem != null
              ? batchProblem
              : KeyTable.check(records, i * KeyTable.RECORD_BYTES, transfer);
      transfer.end(problem);
    }
  }

  private @Nullable String readWithNonce(MemorySegment guard) {
    call.add(nonce.address(), address.nonceAt, Long.BYTES);
    String problem;
    try {
      problem = call.read(address.pid, guard);
    } catch (IllegalStateException _) {
      return Layout.CLOSED_ARENA;
    }
    if (problem == null && nonce.get(JAVA_LONG, 0) != address.nonce) {
      problem = "that is not the peer's process";
    }
    return problem == null
        ? null
        : "cannot read the memory of process " + address.pid + ": " + problem;
  }
}
