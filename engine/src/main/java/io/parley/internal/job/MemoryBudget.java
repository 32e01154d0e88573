package io.parley.internal.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** What a job's ranks on one host take of its shared memory. */
public final class MemoryBudget {
  /** An Aeron driver's files, which cannot be made smaller. */
  private static final long DRIVER_BYTES = 10 << 20;

  private static final int SMALLEST_TERM = 64 << 10;
  private static final int TERMS_PER_LOG = 3;

  private MemoryBudget() {}

  /** With each rank sending to four others. */
  static long leastBytes(int ranks) {
    return ranks * (DRIVER_BYTES + Math.min(4, ranks - 1L) * TERMS_PER_LOG * SMALLEST_TERM);
  }

  /** The longest term, up to the one wanted, with which every rank could send to every other. */
  static int termBytes(Path directory, int ranks, int wanted) {
    long room = directory.toFile().getTotalSpace() / 8 * 7 - ranks * DRIVER_BYTES;
    long each = room / Math.max(1, ranks * (ranks - 1L) * TERMS_PER_LOG);
    return Math.clamp(Long.highestOneBit(Math.max(0, each)), SMALLEST_TERM, wanted);
  }

  /** Touching a mapped page for which there is no room would be a SIGBUS, so this looks first. */
  static void checkRoomForDriver(Path directory) {
    long free = directory.toFile().getUsableSpace();
    if (free < DRIVER_BYTES) {
      throw new UncheckedIOException(
          new IOException(
              "a rank needs "
                  + DRIVER_BYTES
                  + " bytes in "
                  + directory.getParent()
                  + ", which has "
                  + free
                  + " free; make room, or give the container more with --shm-size"));
    }
  }
}
