package io.parley.internal.runtime;

import java.lang.ref.SoftReference;

/**
 * Tells when the heap is nearly full, so that Parley's threads stand still until the program has
 * recovered. An {@link OutOfMemoryError} amid protocol work would end the rank.
 *
 * <p>The JVM frees what is only softly held before it throws that error. So while this reserve is
 * there, work that starts has at least that much room.
 *
 * <p>A rank that stands still does not beat, but is not silent: each try to renew the reserve makes
 * the collector use the processor.
 */
final class HeapReserve {
  /** G1 gains nothing from less than half a region, and has about 2048 of them. */
  private static final int BYTES =
      Math.clamp(Runtime.getRuntime().maxMemory() / 2048, 1 << 20, 32 << 20);

  private static final long SHORTEST_PAUSE_NS = 50_000_000;

  /** A waiting caller may itself hold the memory, and had better fail than wait for ever. */
  private static final long PATIENCE_NS = 10_000_000_000L;

  private static volatile SoftReference<byte[]> reserve = new SoftReference<>(new byte[BYTES]);
  private static boolean missed;
  private static long missedSinceNs;
  private static long nextTryNs;

  private HeapReserve() {}

  /** Whether work that can be put off should be. {@code awaited} says if a caller waits for it. */
  static boolean holdsBack(boolean awaited) {
    return reserve.get() == null && staysMissing(awaited);
  }

  private static synchronized boolean staysMissing(boolean awaited) {
    long nowNs = System.nanoTime();
    if (reserve.get() != null) {
      return false;
    } else if (!missed) {
      // Not at once: the room that the reserve has left is about to be taken.
      missed = true;
      missedSinceNs = nowNs;
      nextTryNs = nowNs + SHORTEST_PAUSE_NS;
    } else if (nowNs - nextTryNs >= 0) {
      try {
        reserve = new SoftReference<>(new byte[BYTES]);
        missed = false;
      } catch (OutOfMemoryError _) {
        // The try stopped the program for a full collection, so leave it twice as long.
        long endNs = System.nanoTime();
        nextTryNs = endNs + Math.max(SHORTEST_PAUSE_NS, 2 * (endNs - nowNs));
      }
    }
    return missed && !(awaited && nowNs - missedSinceNs > PATIENCE_NS);
  }
}
