package io.parley;

import io.parley.internal.engine.LocalJob;
import io.parley.internal.engine.ProcessRank;
import io.parley.internal.engine.Settings;
import java.util.Map;

/** Starts ranks. */
public final class Parley {
  private Parley() {}

  /**
   * Joins the job that started this process, as one of its ranks. A process started by itself is
   * rank 0 of 1. Does not wait for the other ranks.
   *
   * @return the communicator of all ranks; closing it leaves the job
   * @throws IllegalArgumentException if a {@code parley} setting is unknown or wrong
   */
  public static Communicator init() {
    return ProcessRank.init();
  }

  /**
   * Runs a program on so many ranks, each a thread of this JVM, and returns when all have ended.
   *
   * <p>When a rank throws, calls that need it fail, ranks that still run after two seconds are
   * interrupted, and its exception is thrown here; a checked one as the cause of a {@link
   * ParleyException}.
   */
  public static void run(int ranks, Program program) {
    LocalJob.run(ranks, Settings.load(Map.of()), program);
  }
}
