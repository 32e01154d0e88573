package io.parley.internal.host;

import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** What a job's ranks on one host take of its shared memory. */
final class MemoryBudget {
  /** An Aeron driver's files, which cannot be made smaller. */
  private static final long DRIVER_BYTES = 10 << 20;

  private static final int SMALLEST_TERM = 64 << 10;

  /** Three in the log, and one for an IPC link's annex. */
  private static final int TERMS_PER_LINK = 4;

  /** A rank has the memory of so many links at full length, however many peers share it. */
  private static final int FULL_LINKS = 4;

  private MemoryBudget() {}

  /** With each rank sending to four others. */
  private static long leastBytes(int ranks) {
    return ranks * (DRIVER_BYTES + Math.min(4, ranks - 1L) * TERMS_PER_LINK * SMALLEST_TERM);
  }

  /** The longest term, up to the one wanted, with which every rank could send to every other. */
  static int termBytes(long freeBytes, int ranks, Settings.LinkChoice link, int wanted) {
    // Over UDP, sender and receiver each have a log.
    long logs = ranks * (ranks - 1L) * (link == Settings.LinkChoice.UDP ? 2 : 1);
    long room =
        Math.min(
            freeBytes / 8 * 7 - ranks * DRIVER_BYTES,
            (long) ranks * FULL_LINKS * TERMS_PER_LINK * wanted);
    long each = room / Math.max(1, logs * TERMS_PER_LINK);
    return Math.clamp(Long.highestOneBit(Math.max(0, each)), SMALLEST_TERM, wanted);
  }

  /**
   * The path for a new Aeron driver. Touching a mapped page for which there is no room would be a
   * SIGBUS, so this checks for room first.
   */
  static Path roomForDriver(Path directory, String name) {
    long free = freeBytes(directory);
    if (free < DRIVER_BYTES) {
      throw shortage("a rank", DRIVER_BYTES, directory.resolve("..").normalize(), free);
    }
    return directory.resolve(name);
  }

  /** The first of two places that has room for a job. */
  static Path placeFor(int ranks, Path best, Path fallback) {
    long needed = leastBytes(Math.max(1, ranks));
    long free = freeBytes(best);
    if (free >= needed) {
      return best;
    } else if (freeBytes(fallback) >= needed) {
      return fallback;
    }
    throw shortage("this job", needed, best, free);
  }

  static long freeBytes(Path directory) {
    return directory.toFile().getUsableSpace();
  }

  private static UncheckedIOException shortage(String who, long needed, Path place, long free) {
    return new UncheckedIOException(
        ("%s needs %s bytes in %s, which has %s free; make room, or give the container"
                + " more with --shm-size")
            .formatted(who, needed, place, free),
        new IOException("No space left on device"));
  }
}
