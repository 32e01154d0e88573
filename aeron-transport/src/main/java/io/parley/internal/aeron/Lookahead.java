package io.parley.internal.aeron;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import java.lang.foreign.MemorySegment;

/**
 * Has an idle writer take the cache lines that its next fragments will fill. The reader's core
 * zeroed them, so each would otherwise cross between the cores twice while a message waits: here to
 * be written, and back to be read. Java has no prefetch, so a zero is stored in each.
 *
 * <p>The next burst of fragments is expected to be as long as the last.
 */
final class Lookahead {
  static final int MAX_BYTES = 32 * 1024;

  /** Few enough lines for the store buffer, so that a frame that arrives meanwhile hardly waits. */
  static final int BYTES_PER_STEP = 32 * CACHE_LINE_LENGTH;

  private MemorySegment log = MemorySegment.NULL;
  private long burstBytes;
  private long next;
  private long end;

  /** Call before the log's tail moves, since what lay ahead of it may then hold data. */
  void halt() {
    end = 0;
  }

  /** A fragment of so many bytes ends at {@code tail}, and its term at {@code termEnd}. */
  @SuppressWarnings("ReferenceEquality") // Only spares the collector's write barrier.
  void wrote(MemorySegment written, int bytes, long tail, long termEnd) {
    if (log != written) {
      log = written;
    }
    burstBytes += bytes;
    // The reader polls the first line, and would take it straight back.
    next = tail + CACHE_LINE_LENGTH;
    end = Math.min(termEnd, tail + Math.min(burstBytes, MAX_BYTES));
  }

  /** Call when there is nothing to read, and only while the log is mapped. */
  void step() {
    burstBytes = 0;
    for (long stop = Math.min(end, next + BYTES_PER_STEP); next < stop; next += CACHE_LINE_LENGTH) {
      log.set(JAVA_BYTE, next, (byte) 0);
    }
  }
}
