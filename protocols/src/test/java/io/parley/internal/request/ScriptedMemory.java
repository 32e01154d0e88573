package io.parley.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** One rank's one-sided back end. Its gets can be held in flight, and its staging refused. */
final class ScriptedMemory implements RemoteMemory, RemotePeer {
  boolean holdsTransfers;
  boolean refusesStaging;
  int stagingRequests;
  long bytesFetched;

  /** Both ranks' registrations, by key. Released ones are null. */
  private final List<MemorySegment> registered;

  private final Queue<Transfer> inFlight = new ArrayDeque<>();

  ScriptedMemory(List<MemorySegment> registered) {
    this.registered = registered;
  }

  boolean hasTransfersInFlight() {
    return !inFlight.isEmpty();
  }

  @Override
  public Backend backend() {
    return Backend.CMA;
  }

  @Override
  public byte[] address() {
    return new byte[0];
  }

  @Override
  public RemotePeer attach(byte[] address) {
    return this;
  }

  @Override
  public boolean accepts(MemorySegment memory, Access access) {
    return access != Access.WRITE;
  }

  @Override
  public Registration register(MemorySegment memory, Access access) {
    int key = registered.size();
    registered.add(memory);
    return new Registration() {
      @Override
      public long key() {
        return key;
      }

      @Override
      public long address() {
        return 0;
      }

      @Override
      public void release() {
        assertThat(registered.set(key, null)).as("released once").isNotNull();
      }
    };
  }

  @Override
  public MemorySegment allocateStaging(long bytes) throws RemoteMemoryException {
    stagingRequests++;
    if (refusesStaging) {
      throw new RemoteMemoryException("no memory for staging");
    }
    return MemorySegment.ofArray(new byte[(int) bytes]);
  }

  @Override
  public long maxTransferBytes() {
    return Integer.MAX_VALUE;
  }

  @Override
  public void get(Transfer transfer) {
    inFlight.add(transfer);
  }

  @Override
  public void put(Transfer transfer) {
    throw new AssertionError("no memory was registered for a put");
  }

  @Override
  public void poll() {
    while (!holdsTransfers && !inFlight.isEmpty()) {
      Transfer get = inFlight.remove();
      MemorySegment source = registered.get((int) get.key);
      if (source == null) {
        get.end("the key has ended");
      } else {
        get.local.copyFrom(source.asSlice(get.address, get.local.byteSize()));
        bytesFetched += get.local.byteSize();
        get.end(null);
      }
    }
  }

  @Override
  public void close() {
    while (!inFlight.isEmpty()) {
      inFlight.remove().end("closed");
    }
  }
}
