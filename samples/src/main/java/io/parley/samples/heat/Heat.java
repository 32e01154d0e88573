package io.parley.samples.heat;

import io.parley.Communicator;
import io.parley.Parley;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Solves for a plate's temperature, checks it against the exact solution, and draws it. */
@Command(name = "heat", description = "Solve the heat equation on a plate, and draw the result.")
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
      converter = WritableFile.class,
      description = "Where the picture goes (default: ${DEFAULT-VALUE}).")
  Path out = Path.of("heat.png");

  private int reportsShown;

  public static void main(String[] args) {
    System.exit(CommandLine.populateCommand(new Heat(), args).run());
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
    try {
      Picture.write(plate, out);
    } catch (IOException e) {
      System.err.println("heat: cannot write " + out + ": " + e + "; choose another with --out");
      return ExitCode.SOFTWARE;
    }
    System.out.println("Wrote " + out);
    return correct ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  static final class GridSize implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      int points = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
      if (points < MIN_POINTS || points > MAX_POINTS) {
        throw new TypeConversionException(
            "'" + text + "' is not a whole number from " + MIN_POINTS + " to " + MAX_POINTS);
      }
      return points;
    }
  }

  /** Refuses a hopeless path before the work is done, not after. */
  static final class WritableFile implements ITypeConverter<Path> {
    @Override
    public Path convert(String text) {
      Path file = Path.of(text);
      Path directory = file.toAbsolutePath().resolveSibling("");
      if (Files.isDirectory(file)) {
        throw new TypeConversionException("'" + text + "' is a directory; name a file");
      }
      if (!Files.isDirectory(directory)) {
        throw new TypeConversionException("there is no directory " + directory);
      }
      if (!Files.isWritable(Files.exists(file) ? file : directory)) {
        throw new TypeConversionException("no permission to write " + file);
      }
      return file;
    }
  }
}
