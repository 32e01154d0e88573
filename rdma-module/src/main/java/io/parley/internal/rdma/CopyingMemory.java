package io.parley.internal.rdma;

import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What the back ends that copy with the processor share: their peers, and polling them. */
abstract class CopyingMemory implements RemoteMemory {
  private final List<CopyingPeer> peers = new ArrayList<>();

  abstract CopyingPeer reach(byte[] address, Consumer<CopyingPeer> onClose)
      throws RemoteMemoryException;

  @Override
  public final RemotePeer attach(byte[] address) throws RemoteMemoryException {
    CopyingPeer peer = reach(address, peers::remove);
    peers.add(peer);
    return peer;
  }

  @Override
  public MemorySegment allocateStaging(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }

  @Override
  public final void poll() {
    for (int i = 0; i < peers.size(); i++) {
      peers.get(i).copySome();
    }
  }

  @Override
  public final void tidy() {
    peers.forEach(CopyingPeer::dropClosedRegions);
  }

  @Override
  public void close() {
    List.copyOf(peers).forEach(CopyingPeer::close);
  }
}
