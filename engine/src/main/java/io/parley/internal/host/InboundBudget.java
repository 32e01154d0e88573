package io.parley.internal.host;

import io.parley.internal.link.Doorbell;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The memory that all in-JVM links towards one rank share, so that a job's memory grows with its
 * ranks and not with their pairs. A few senders get a ring each, and the rest queue. Thread-safe.
 */
final class InboundBudget {
  /** Enough for every pair of 16 ranks. */
  private static final int RINGS_OF_A_SMALL_JOB = 256;

  private static final int LEAST_RINGS = 4;

  /** Where rings are scarce, they go to the senders that have written this many frames. */
  private static final int FRAMES_OF_A_BUSY_SENDER = 256;

  /** Each sender may pass this by one frame, so that a long frame is never starved. */
  private static final int QUEUED_BYTES = 512 * 1024;

  private final int framesBeforeRing;
  private final AtomicInteger freeRings;
  private final AtomicInteger queuedBytes = new AtomicInteger();
  private final Set<Doorbell> waiting = ConcurrentHashMap.newKeySet();

  InboundBudget(int ranks) {
    int rings = Math.max(LEAST_RINGS, RINGS_OF_A_SMALL_JOB / ranks);
    this.freeRings = new AtomicInteger(rings);
    this.framesBeforeRing = rings >= ranks ? 0 : FRAMES_OF_A_BUSY_SENDER;
  }

  /** Whether a sender that has queued so many frames may now make a ring, which it then keeps. */
  boolean grantsRing(long framesQueued) {
    return framesQueued == framesBeforeRing
        && freeRings.getAndUpdate(free -> Math.max(0, free - 1)) > 0;
  }

  /** If there is none, rings the doorbell once there is. */
  boolean hasRoom(Doorbell sender) {
    if (queuedBytes.get() >= QUEUED_BYTES) {
      waiting.add(sender);
    }
    // Read again, since the receiver may have emptied the queues before it could see this sender.
    return queuedBytes.get() < QUEUED_BYTES;
  }

  void take(int bytes) {
    queuedBytes.addAndGet(bytes);
  }

  void release(int bytes) {
    if (queuedBytes.addAndGet(-bytes) < QUEUED_BYTES / 2 && !waiting.isEmpty()) {
      for (Iterator<Doorbell> senders = waiting.iterator(); senders.hasNext(); ) {
        Doorbell sender = senders.next();
        senders.remove();
        sender.ring();
      }
    }
  }
}
