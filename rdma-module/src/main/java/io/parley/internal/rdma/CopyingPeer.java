package io.parley.internal.rdma;

import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.util.ArrayDeque;
import java.util.function.Consumer;

/** A peer whose memory this process reaches by copying. Transfers wait here until it is polled. */
abstract class CopyingPeer implements RemotePeer {
  /**
   * Bounds the time for which a poll keeps the endpoint from its links, and a put holds its gate.
   */
  static final long MAX_POLL_BYTES = 1 << 20;

  final ArrayDeque<Transfer> gets = new ArrayDeque<>();
  final ArrayDeque<Transfer> puts = new ArrayDeque<>();
  private final Consumer<CopyingPeer> onClose;
  private boolean closed;

  CopyingPeer(Consumer<CopyingPeer> onClose) {
    this.onClose = onClose;
  }

  /** Makes queued transfers, up to about {@link #MAX_POLL_BYTES}. */
  abstract void copySome();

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
  public void put(Transfer transfer) throws RemoteMemoryException {
    checkOpen();
    puts.add(transfer);
  }

  @Override
  public void close() {
    closed = true;
    onClose.accept(this);
    while (!gets.isEmpty() || !puts.isEmpty()) {
      (gets.isEmpty() ? puts : gets).remove().end("the peer is gone");
    }
  }

  private void checkOpen() throws RemoteMemoryException {
    if (closed) {
      throw new RemoteMemoryException("the peer is gone");
    }
  }
}
