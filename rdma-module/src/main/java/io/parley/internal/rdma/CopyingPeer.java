package io.parley.internal.rdma;

import io.parley.internal.layout.Layout;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A peer whose memory this process reaches with plain copies, made when it is polled. */
abstract class CopyingPeer implements RemotePeer {
  /**
   * Bounds the time for which a poll keeps the endpoint from its links, and a put holds its gate.
   */
  private static final long MAX_POLL_BYTES = 1 << 20;

  private final ArrayDeque<Transfer> gets = new ArrayDeque<>();
  private final ArrayDeque<Transfer> puts = new ArrayDeque<>();
  private final Consumer<CopyingPeer> onClose;
  private boolean closed;

  CopyingPeer(Consumer<CopyingPeer> onClose) {
    this.onClose = onClose;
  }

  /** The peer's bytes for a get, having checked its key and bounds. */
  abstract MemorySegment resolve(Transfer transfer) throws RemoteMemoryException;

  /** Checks and makes a put, holding its gate. */
  abstract void write(Transfer transfer) throws RemoteMemoryException;

  void dropClosedRegions() {}

  @Override
  public final long maxTransferBytes() {
    return MAX_POLL_BYTES;
  }

  @Override
  public final void get(Transfer transfer) throws RemoteMemoryException {
    checkOpen();
    gets.add(transfer);
  }

  @Override
  public final void put(Transfer transfer) throws RemoteMemoryException {
    checkOpen();
    puts.add(transfer);
  }

  @Override
  public void close() {
    closed = true;
    onClose.accept(this);
    while (!gets.isEmpty() || !puts.isEmpty()) {
      (gets.isEmpty() ? puts : gets).remove().fail("the peer is gone");
    }
  }

  final void copySome() {
    for (long bytes = 0; bytes < MAX_POLL_BYTES && !(gets.isEmpty() && puts.isEmpty()); ) {
      // Puts first: the peer waits for those too.
      boolean put = !puts.isEmpty();
      Transfer transfer = (put ? puts : gets).remove();
      bytes += transfer.local.byteSize();
      String problem = null;
      try {
        if (put) {
          write(transfer);
        } else {
          transfer.fillFrom(resolve(transfer));
        }
      } catch (RemoteMemoryException refused) {
        problem = refused.getMessage();
      } catch (IllegalStateException _) {
        problem = Layout.CLOSED_ARENA;
      }
      if (problem == null) {
        transfer.succeed();
      } else {
        transfer.fail(problem);
      }
    }
  }

  /** Through a layout, so that a closed arena counts among {@link Layout#faults}. */
  static void copy(MemorySegment from, MemorySegment to) {
    Layout.of(from).pack(0, from.byteSize(), to, 0);
  }

  private void checkOpen() throws RemoteMemoryException {
    if (closed) {
      throw new RemoteMemoryException("the peer is gone");
    }
  }
}
