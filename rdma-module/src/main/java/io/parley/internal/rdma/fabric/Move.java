package io.parley.internal.rdma.fabric;

import io.parley.internal.layout.Layout;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import org.jspecify.annotations.Nullable;

/** An accepted transfer. It holds its local memory until it is completed. */
final class Move {
  final Transfer transfer;
  final boolean put;
  final LocalMemory.Entry local;

  /** Why it alone was not made. */
  @Nullable String refusal;

  Move(Transfer transfer, boolean put) throws RemoteMemoryException {
    if (!transfer.local.scope().isAlive()) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    } else if (!put && transfer.local.isReadOnly()) {
      throw new RemoteMemoryException("the local memory is read-only");
    }
    if (!(transfer.registration instanceof LocalMemory.Entry entry)
        || !entry.covers(transfer.local)) {
      throw new RemoteMemoryException("the local memory is not registered");
    }
    this.transfer = transfer;
    this.put = put;
    this.local = entry;
    entry.retain();
  }

  /** {@code sharedProblem} is the failure of its whole batch, if any. */
  void complete(@Nullable String sharedProblem) {
    local.release();
    String problem = refusal != null ? refusal : sharedProblem;
    transfer.end(transfer.local.scope().isAlive() ? problem : Layout.CLOSED_ARENA);
  }
}
