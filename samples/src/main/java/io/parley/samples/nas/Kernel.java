package io.parley.samples.nas;

import io.parley.Communicator;
import io.parley.Parley;
import java.util.Locale;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** What the three commands share: the class option, the report and the exit status. */
abstract sealed class Kernel permits Ep, Cg, Is {
  @Option(
      names = "--class",
      paramLabel = "CLASS",
      description = "The problem's size: ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  ProblemClass problemClass = ProblemClass.S;

  /** A collective. */
  abstract Report compute(Communicator world);

  /** Only rank 0 speaks, and only its status tells of a failure, so that nothing is said twice. */
  final int run() {
    try (Communicator world = Parley.init()) {
      if (world.rank() == 0) {
        System.out.printf(
            Locale.ROOT,
            "NAS Parallel Benchmarks 3.4: %s, class %s, on %d %s%n",
            getClass().getSimpleName().toUpperCase(Locale.ROOT),
            problemClass,
            world.size(),
            world.size() == 1 ? "rank" : "ranks");
      }
      Report report = compute(world);
      return world.rank() == 0 ? report.present() : ExitCode.OK;
    }
  }
}
