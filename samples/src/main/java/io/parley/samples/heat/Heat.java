package io.parley.samples.heat;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.OutputFile;
import io.parley.samples.common.WholeNumber;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Solves for a plate's temperature, checks it against the exact solution, and draws it. */
@Command(
    name = "heat",
    description = "Solve the heat equation on a plate, and draw the result.",
    footer = "%nExample:%n  parley sample heat -n 4 --grid 512 --out plate.png")
public final class Heat {
  private static final int MIN_POINTS = 8;
  private static final int MAX_POINTS = 4096;
  private static final int REPORTS_PER_SOLVE = 10;

  @Option(
      names = "--grid",
      paramLabel = "POINTS",
      converter = GridSize.class,
      description = "Points along each side (default: ${DEFAULT-VALUE}).")
  int points = 256;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      converter = OutputFile.Converter.class,
      description = "Where the picture goes (default: ${DEFAULT-VALUE}).")
  OutputFile out = new OutputFile(Path.of("heat.png"));

  private int reportsShown;

  public static void main(String[] args) {
    System.exit(Arguments.parse(new Heat(), args).run());
  }

  /** Only rank 0 speaks, and only its status tells of a mistake, so that nothing is said twice. */
  private int run() {
    try (Communicator world = Parley.init()) {
      boolean speaks = world.rank() == 0;
      Tiling tiling = Tiling.of(points, world.size());
      if (!tiling.fits()) {
        if (speaks) {
          System.err.printf(
              "heat: %d ranks need --grid %d or more%n", world.size(), tiling.tilesDown());
        }
        return speaks ? ExitCode.USAGE : ExitCode.OK;
      }
      if (speaks) {
        System.out.printf(
            Locale.ROOT,
            "Heating a plate of %d x %d points, in %d x %d tiles, one for each rank%n",
            points,
            points,
            tiling.tilesDown(),
            tiling.tilesAcross());
      }
      long beganNs = System.nanoTime();
      Optional<Plate> plate =
          new Solver(world, tiling).solve(speaks ? this::showProgress : (_, _) -> {});
      return plate.isPresent() ? present(plate.get(), System.nanoTime() - beganNs) : ExitCode.OK;
    }
  }

  /** The change falls geometrically, so its logarithm measures the way covered. */
  private void showProgress(int sweeps, double change) {
    double done =
        Math.log(ExactSolution.MAX_DEGREES / change)
            / Math.log(ExactSolution.MAX_DEGREES / Solver.TOLERANCE);
    int due = (int) (Math.min(done, 1) * REPORTS_PER_SOLVE);
    if (due > reportsShown) {
      reportsShown = due;
      String bar = "##".repeat(due) + "..".repeat(REPORTS_PER_SOLVE - due);
      System.out.printf(
          Locale.ROOT, "  [%s]  sweep %5d  largest change %.1e%n", bar, sweeps, change);
    }
  }

  private int present(Plate plate, long elapsedNs) {
    System.out.printf(
        Locale.ROOT, "Converged in %.2f s; checksum %08x%n", elapsedNs / 1e9, plate.checksum());
    double error = ExactSolution.largestError(plate);
    double allowed = ExactSolution.allowedError(points);
    boolean correct = error <= allowed;
    System.out.printf(
        Locale.ROOT,
        "Largest error against the analytic solution: %.1e degrees (allowed %.1e): %s%n",
        error,
        allowed,
        correct ? "PASSED" : "FAILED");
    return out.write(Picture.draw(plate)) && correct ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static final class GridSize extends WholeNumber {
    GridSize() {
      super(MIN_POINTS, MAX_POINTS);
    }
  }
}
