package io.parley.internal.host;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Frames on the heap, for a direction of an in-JVM link that has no ring. Empty, it holds none. */
final class FrameQueue {
  /** About what the heap spends on a queued frame besides its bytes. */
  private static final int OVERHEAD_BYTES = 64;

  private final Queue<byte[]> frames = new ConcurrentLinkedQueue<>();
  private final InboundBudget budget;
  private final Doorbell writer;
  private volatile boolean discarding;

  FrameQueue(InboundBudget budget, Doorbell writer) {
    this.budget = budget;
    this.writer = writer;
  }

  /** Returns false if the reader has no room. The writer's doorbell rings when it has. */
  boolean offer(Frame frame) {
    if (!budget.hasRoom(writer)) {
      return false;
    }
    var bytes = new byte[frame.bytes()];
    frame.copyTo(MemorySegment.ofArray(bytes), 0);
    budget.take(bytes.length + OVERHEAD_BYTES);
    frames.add(bytes);
    if (discarding) {
      discard();
    }
    return true;
  }

  /** Returns how many frames it passed on. */
  int read(Link.Reader reader, int limit) {
    int count = 0;
    for (byte[] bytes; count < limit && (bytes = frames.poll()) != null; ) {
      count++;
      budget.release(bytes.length + OVERHEAD_BYTES);
      reader.onFrame(MemorySegment.ofArray(bytes), 0, bytes.length);
      if (reader.wantsPause()) {
        break;
      }
    }
    return count;
  }

  boolean isEmpty() {
    return frames.isEmpty();
  }

  /** Drops these frames and all later ones, which would take room from the reader's other links. */
  void discard() {
    discarding = true;
    for (byte[] bytes; (bytes = frames.poll()) != null; ) {
      budget.release(bytes.length + OVERHEAD_BYTES);
    }
  }
}
