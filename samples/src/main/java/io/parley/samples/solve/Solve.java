package io.parley.samples.solve;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.OutputFile;
import io.parley.samples.common.WholeNumber;
import io.parley.samples.sparse.Rows;
import io.parley.samples.sparse.SpreadMatrix;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** Solves A·x = b for a user's matrix. Rank 0 reads, speaks and writes; all ranks compute. */
@Command(
    name = "solve",
    description = "Solve a sparse symmetric positive definite system by conjugate gradient.",
    footer = "%nExample:%n  parley sample solve matrix.mtx -n 2 --out x.mtx --plot residual.png")
public final class Solve {
  /** How far the true residual may lie above the tolerance that the iteration's own has met. */
  private static final int DRIFT = 10;

  @Parameters(
      paramLabel = "MATRIX.mtx",
      description = "The matrix, as a Matrix Market file or its .gz.")
  Path matrixFile = Path.of("");

  @Option(
      names = "--rhs",
      paramLabel = "B.mtx",
      description = "The right-hand side (default: the matrix times a vector of ones).")
  @Nullable Path rhsFile;

  @Option(
      names = "--tolerance",
      paramLabel = "T",
      converter = Tolerance.class,
      description = "Stop at this residual, relative to the right-hand side (default: 1e-8).")
  double tolerance = 1e-8;

  @Option(
      names = "--max-iterations",
      paramLabel = "N",
      converter = Iterations.class,
      description = "Give up after so many (default: ${DEFAULT-VALUE}).")
  int maxIterations = 100_000;

  @Option(
      names = "--out",
      paramLabel = "X.mtx",
      converter = OutputFile.Converter.class,
      description = "Write the solution here.")
  @Nullable OutputFile out;

  @Option(
      names = "--plot",
      paramLabel = "FILE.png",
      converter = OutputFile.Converter.class,
      description = "Draw the residual's fall here.")
  @Nullable OutputFile plot;

  private @Nullable Rows whole;
  private double @Nullable [] wholeRhs;

  public static void main(String[] args) {
    int status;
    try (Communicator world = Parley.init()) {
      status = Arguments.parse(new Solve(), args).run(world);
    }
    System.exit(status);
  }

  /** Only rank 0's status tells of a failure, so that nothing is said twice. */
  int run(Communicator world) {
    boolean speaks = world.rank() == 0;
    int[] status = {speaks ? load() : ExitCode.OK};
    world.broadcast(Buffer.of(status), 0);
    if (status[0] != ExitCode.OK) {
      return speaks ? status[0] : ExitCode.OK;
    }
    SpreadMatrix matrix = SpreadMatrix.scatter(world, whole);
    var solver = new ConjugateGradient(world, matrix, matrix.scatterVector(wholeRhs));
    whole = null;
    long exchanged = world.allReduce(matrix.haloSize(), Op.SUM);
    if (speaks) {
      System.out.printf(
          Locale.ROOT,
          "ranks: %d, which exchange %d values for each product%n",
          world.size(),
          exchanged);
    }

    var history = new History();
    long beganNs = System.nanoTime();
    ConjugateGradient.Ending ending =
        solver.solve(tolerance, maxIterations, speaks ? history : (_, _) -> {});
    double seconds = (System.nanoTime() - beganNs) / 1e9;
    double residual = solver.trueResidual();
    double[] x = matrix.gatherVector(solver.x);
    if (!speaks) {
      return ExitCode.OK;
    }
    System.out.printf(
        Locale.ROOT,
        "iterations: %d%ntrue residual: %.3e%ntime: %.3f s%n",
        solver.iterations,
        residual,
        seconds);
    boolean plotted = plot == null || plot.write(history.plot(tolerance));
    Optional<String> failure = failureOf(ending, residual);
    failure.ifPresent(why -> System.err.println("solve: did not converge: " + why));
    return failure.isEmpty() && present(x) && plotted ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private int load() {
    try {
      refuseOverwriting(out, matrixFile, rhsFile, plot == null ? null : plot.path());
      refuseOverwriting(plot, matrixFile, rhsFile);
      Rows matrix = Inputs.read(matrixFile, Inputs::matrix);
      int size = matrix.count();
      double[] b =
          rhsFile == null
              ? timesOnes(matrix)
              : Inputs.read(rhsFile, lines -> Inputs.vector(lines, size));
      System.out.printf(
          Locale.ROOT, "matrix: %d x %d, with %d non-zeros%n", size, size, matrix.entries());
      whole = matrix;
      wholeRhs = b;
      return ExitCode.OK;
    } catch (BadInputException refusal) {
      System.err.println("solve: " + refusal.getMessage());
      return ExitCode.USAGE;
    }
  }

  private double[] timesOnes(Rows matrix) {
    var sums = new double[matrix.count()];
    matrix.forEach((row, _, value) -> sums[row] += value);
    if (Arrays.stream(sums).allMatch(sum -> sum == 0)) {
      throw new BadInputException(
          matrixFile.toString(),
          0,
          "the matrix is singular, so not positive definite: every row sums to 0");
    }
    return sums;
  }

  private Optional<String> failureOf(ConjugateGradient.Ending ending, double residual) {
    return switch (ending) {
      case OUT_OF_ITERATIONS ->
          Optional.of(
              "the residual is still above the tolerance; raise --max-iterations or --tolerance");
      case NOT_POSITIVE_DEFINITE ->
          Optional.of("the matrix is not positive definite, which conjugate gradient needs");
      case OVERFLOW ->
          Optional.of("the numbers outgrew a double; the matrix is singular or badly scaled");
      case CONVERGED ->
          residual <= DRIFT * tolerance
              ? Optional.empty()
              : Optional.of(
                  "rounding keeps the true residual above the tolerance; raise --tolerance");
    };
  }

  private boolean present(double[] x) {
    if (rhsFile == null) {
      double error = Arrays.stream(x).map(value -> Math.abs(value - 1)).max().orElseThrow();
      System.out.printf(Locale.ROOT, "largest error against the known solution: %.1e%n", error);
    }
    System.out.println("CONVERGED");
    boolean compressed = out != null && out.toString().endsWith(".gz");
    return out == null
        || out.write(
            bytes -> {
              try (OutputStream text = compressed ? new GZIPOutputStream(bytes) : bytes) {
                MatrixMarket.write(x, text);
              }
            });
  }

  private static void refuseOverwriting(@Nullable OutputFile output, @Nullable Path... others) {
    for (Path other : others) {
      if (output != null && other != null && output.isSameAs(other)) {
        throw new BadInputException(
            output.toString(),
            0,
            "it is named twice, and would be overwritten; choose another output file");
      }
    }
  }

  static final class Tolerance implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      double value =
          text.matches("(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?") ? Double.parseDouble(text) : 0;
      if (value < 1e-30 || value >= 1) {
        throw new TypeConversionException("'" + text + "' is not a number from 1e-30 to below 1");
      }
      return value;
    }
  }

  static final class Iterations extends WholeNumber {
    Iterations() {
      super(1, 10_000_000);
    }
  }
}
