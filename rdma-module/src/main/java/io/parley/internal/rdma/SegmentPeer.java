package io.parley.internal.rdma;

import io.parley.internal.layout.Layout;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A peer whose memory this process can see as segments, and so copies without the kernel. */
abstract class SegmentPeer extends CopyingPeer {
  SegmentPeer(Consumer<CopyingPeer> onClose) {
    super(onClose);
  }

  /** The peer's bytes for a get, having checked its key and bounds. */
  abstract MemorySegment resolve(Transfer transfer) throws RemoteMemoryException;

  /** Checks and makes a put, holding its gate. */
  abstract void write(Transfer transfer) throws RemoteMemoryException;

  @Override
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
      transfer.end(problem);
    }
  }
}
