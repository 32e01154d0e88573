package io.parley.collectives;

import io.parley.Parley;
import io.parley.Program;
import io.parley.internal.job.LocalJob;
import io.parley.internal.request.Tuning.Algorithms;
import io.parley.internal.settings.Settings;
import io.parley.testkit.internal.Run;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Runs ranks with the collectives' algorithms forced. */
final class Jobs {
  static final List<Algorithms> FORCED = List.of(Algorithms.SHORT, Algorithms.LONG);
  static final int WHOLE = 1 << 20;

  private Jobs() {}

  static Run.Result simulate(
      int ranks, Algorithms algorithms, int segmentBytes, long seed, Program program) {
    Setup setup = Setup.of(ranks).with(new Setup.Algorithms(algorithms, segmentBytes));
    return Search.run(seed % 4 == 3 ? setup.with(new Setup.NoBuffering()) : setup, seed, program);
  }

  static void onThreads(int ranks, Algorithms algorithms, String link, Program program) {
    LocalJob.with(
        Settings.load(
            Map.of(
                "parley.collectives",
                algorithms.name().toLowerCase(Locale.ROOT),
                "parley.link",
                link,
                "parley.eager-limit",
                "4096")),
        () -> Parley.run(ranks, program));
  }

  /** With each algorithm: under a few seeds, and on threads. */
  static void everywhere(int ranks, Program program) {
    for (Algorithms algorithms : FORCED) {
      for (int seed = 0; seed < 4; seed++) {
        simulate(ranks, algorithms, WHOLE, seed, program);
      }
      onThreads(ranks, algorithms, "auto", program);
    }
  }
}
