package mpi;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * One rank's buffered sends. Their copies live on the heap, so the attached buffer only says how
 * large one may be. Thread-safe.
 */
final class BufferedSends {
  private static final int DETACHED = -1;

  private final Queue<io.parley.Request> pending = new ArrayDeque<>();
  private int capacity = DETACHED;

  synchronized void attach(int bytes) {
    capacity = bytes;
  }

  /** Blocks until all have been delivered. */
  void detach() {
    List<io.parley.Request> all;
    synchronized (this) {
      capacity = DETACHED;
      all = List.copyOf(pending);
      pending.clear();
    }
    io.parley.Request.awaitAll(all);
  }

  /** Also throws the failure of an earlier send, which had no call to report it. */
  synchronized void checkRoom(long bytes) {
    while (!pending.isEmpty() && pending.element().isDone()) {
      pending.remove().await();
    }
    if (bytes > capacity) {
      throw new MPIException(
          "a buffered send of %s bytes needs a buffer of that size, but %s; call MPI.Buffer_attach"
              .formatted(
                  bytes,
                  capacity == DETACHED ? "none is attached" : "the attached one has " + capacity));
    }
  }

  synchronized void add(io.parley.Request send) {
    pending.add(send);
  }
}
