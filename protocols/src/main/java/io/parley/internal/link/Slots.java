package io.parley.internal.link;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The layout of an endpoint's slots: memory that it alone writes, and that the other endpoints of
 * its host read. Each slot serves one communicator, and has two buffers that calls take in turn.
 */
public final class Slots {
  public static final int COUNT = 8;

  /** The most data in a buffer. */
  public static final int CAPACITY_BYTES = 8192;

  public static final int LINE_BYTES = 64;

  /**
   * A processor fetches cache lines in pairs, so words that different calls poll lie so far apart.
   */
  private static final int SPACING_BYTES = 2 * LINE_BYTES;

  private static final int BUFFER_BYTES = SPACING_BYTES + CAPACITY_BYTES;
  private static final int SLOT_BYTES = SPACING_BYTES + 2 * BUFFER_BYTES;

  /** Of all an endpoint's slots. They begin as zeros. */
  public static final int BYTES = COUNT * SLOT_BYTES;

  private Slots() {}

  /** A slot's first word is its generation. */
  public static MemorySegment slot(MemorySegment all, int index) {
    return all.asSlice((long) index * SLOT_BYTES, SLOT_BYTES);
  }

  /** Where in its slot the buffer of a round begins. */
  public static long bufferOf(int round) {
    return SPACING_BYTES + (round & 1) * (long) BUFFER_BYTES;
  }

  /**
   * Reads a word, and orders later reads after it. A {@link VarHandle} would do both, but makes
   * virtual calls in a program with several kinds of segment.
   */
  public static long read(MemorySegment slot, long offset) {
    long word = slot.get(JAVA_LONG, offset);
    VarHandle.acquireFence();
    return word;
  }

  /** Writes a word after all earlier reads and writes. */
  public static void publish(MemorySegment slot, long offset, long word) {
    VarHandle.releaseFence();
    slot.set(JAVA_LONG, offset, word);
  }
}
