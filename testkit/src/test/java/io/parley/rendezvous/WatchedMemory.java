package io.parley.rendezvous;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Wraps a back end, records what is asked of it, and fails what a test tells it to. */
final class WatchedMemory {
  /** Counted from 1; 0 for never. */
  int failingRegistration;

  int failingRelease;
  int failingTransfer;
  int refusedTransfer;

  /** How often each registration, in the order made, was released. */
  final List<AtomicInteger> releases = new CopyOnWriteArrayList<>();

  final List<Long> transferSizes = new CopyOnWriteArrayList<>();
  volatile int mostInFlight;
  volatile int inFlight;

  private int registrations;
  private int released;

  List<Integer> releaseCounts() {
    return releases.stream().map(AtomicInteger::get).toList();
  }

  RemoteMemory around(RemoteMemory real) {
    return new RemoteMemory() {
      @Override
      public Backend backend() {
        return real.backend();
      }

      @Override
      public byte[] address() {
        return real.address();
      }

      @Override
      public RemotePeer attach(byte[] address) throws RemoteMemoryException {
        return new Peer(real.attach(address));
      }

      @Override
      public boolean accepts(MemorySegment memory, Access access) {
        return real.accepts(memory, access);
      }

      @Override
      public Registration register(MemorySegment memory, Access access)
          throws RemoteMemoryException {
        if (++registrations == failingRegistration) {
          throw new RemoteMemoryException("the test failed this registration");
        }
        var watched = new Watched(real.register(memory, access));
        releases.add(watched.count);
        return watched;
      }

      @Override
      public MemorySegment allocateStaging(long bytes) throws RemoteMemoryException {
        return real.allocateStaging(bytes);
      }

      @Override
      public void poll() {
        real.poll();
      }

      @Override
      public void close() {
        real.close();
      }
    };
  }

  private final class Watched implements Registration {
    final Registration real;
    final AtomicInteger count = new AtomicInteger();

    Watched(Registration real) {
      this.real = real;
    }

    @Override
    public long key() {
      return real.key();
    }

    @Override
    public long address() {
      return real.address();
    }

    @Override
    public boolean revoke() {
      return real.revoke();
    }

    @Override
    public void release() throws RemoteMemoryException {
      count.incrementAndGet();
      real.release();
      if (++released == failingRelease) {
        throw new RemoteMemoryException("the test failed this release");
      }
    }
  }

  private final class Peer implements RemotePeer {
    final RemotePeer real;
    int flying;

    Peer(RemotePeer real) {
      this.real = real;
    }

    @Override
    public long maxTransferBytes() {
      return real.maxTransferBytes();
    }

    @Override
    public void get(Transfer transfer) throws RemoteMemoryException {
      real.get(watch(transfer));
    }

    @Override
    public void put(Transfer transfer) throws RemoteMemoryException {
      real.put(watch(transfer));
    }

    @Override
    public void close() {
      real.close();
    }

    private Transfer watch(Transfer asked) throws RemoteMemoryException {
      transferSizes.add(asked.local.byteSize());
      int number = transferSizes.size();
      if (number == refusedTransfer) {
        throw new RemoteMemoryException("the test refused this transfer");
      }
      inFlight = ++flying;
      mostInFlight = Math.max(flying, mostInFlight);
      var inner =
          new Transfer(
              (_, problem) -> {
                inFlight = --flying;
                if (problem == null && number != failingTransfer) {
                  asked.end(null);
                } else {
                  asked.end(problem == null ? "the test failed this transfer" : problem);
                }
              });
      inner.key = asked.key;
      inner.address = asked.address;
      inner.local = asked.local;
      inner.registration = ((Watched) asked.registration).real;
      return inner;
    }
  }
}
