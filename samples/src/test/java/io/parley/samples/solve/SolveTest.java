package io.parley.samples.solve;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.parley.samples.common.Arguments;
import io.parley.samples.common.Console;
import io.parley.samples.launcher.Launch.Outcome;
import io.parley.testkit.Simulation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SolveTest {
  private static final String TWO_BY_TWO = "array real symmetric / 2 2 / 2 / 1 / 3";

  @TempDir Path directory;
  private Path out;

  @BeforeEach
  void leaveAnEarlierResult() throws IOException {
    out = Files.writeString(directory.resolve("x.mtx"), "earlier");
  }

  @Test
  @Tag("long")
  void threeProcessesSolveWriteAndDraw() throws Exception {
    Outcome outcome =
        runParley(
            directory,
            "sample",
            "solve",
            "-n",
            "3",
            write("my rod.mtx", rod(40)),
            "--out",
            "x.mtx",
            "--plot",
            "r.png");
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence(
            "40 x 40, with 118 non-zeros",
            "exchange 4 values",
            "step",
            "iterations: 20\n",
            "true residual: ",
            "Wrote r.png",
            "CONVERGED",
            "Wrote x.mtx")
        .containsOnlyOnce("iterations");
    assertThat(solution(out, 40)).containsOnly(new double[] {1}, within(1e-9));
    var picture = ImageIO.read(directory.resolve("r.png").toFile());
    assertThat(
            picture.getRGB(
                0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth()))
        .as("the residual's colour")
        .contains(0xff0072b2);
  }

  /** By symmetry, only half of the rod's eigenvectors are in b, and each takes one iteration. */
  @Test
  void anyOrderOfEventsGivesTheSameIterations() throws IOException {
    String matrix = write("a.mtx", rod(12));
    Outcome outcome =
        Console.capture(
            () -> {
              Simulation.ranks(3)
                  .withoutBuffering()
                  .explore(
                      5,
                      world ->
                          assertThat(Arguments.parse(new Solve(), matrix).run(world)).isZero());
              return 0;
            });
    assertThat(outcome.out().lines().filter(line -> line.startsWith("iterations")))
        .hasSize(5)
        .containsOnly("iterations: 6");
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0, 1e200, 1e-200})
  void moreRanksThanRowsSolveForARightHandSideOfAnyScale(double scale) throws IOException {
    String rhs = write("b.mtx", "array real general / 2 1 / " + 4 * scale + " / " + 7 * scale);
    Outcome outcome =
        solve(5, write("a.mtx", TWO_BY_TWO), "--rhs", rhs, "--plot", directory + "/r.png");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(solution(out, 2))
        .containsExactly(new double[] {scale, 2 * scale}, within(1e-12 * scale));
  }

  @Test
  void theSolutionIsCompressedIfItsNameSaysSo() throws IOException {
    out = directory.resolve("x.mtx.gz");
    assertThat(solve(1, write("a.mtx", TWO_BY_TWO)).status()).isZero();
    assertThat(Files.readAllBytes(out)).startsWith(0x1f, 0x8b);
    assertThat(solution(out, 2)).containsOnly(new double[] {1}, within(1e-12));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          coordinate real general / 2 2 2 / 1 1 1 / 3 3 1 | line 4: the row index
          array real symmetric / 2 2 / 1 / -1 / 1         | every row sums to 0
          """)
  void aRefusalIsSaidOnceAndEndsEveryRank(String matrix, String cause) throws IOException {
    Outcome outcome = solve(3, write("a.mtx", matrix));
    assertFailed(outcome, 2, cause);
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void anOutputMayNotReplaceAnInputOrTheOtherOutput() throws IOException {
    String matrix = write("a.mtx", TWO_BY_TWO);
    assertFailed(solve(2, out.toString()), 2, "named twice");
    assertFailed(solve(2, matrix, "--rhs", out.toString()), 2, "named twice");
    assertFailed(solve(2, matrix, "--plot", out.toString()), 2, "named twice");
    assertFailed(solve(2, matrix, "--plot", matrix), 2, "named twice");
  }

  @Test
  void runningOutOfIterationsIsAFailureThatIsStillPlotted() throws IOException {
    Outcome outcome =
        solve(3, write("a.mtx", rod(40)), "--max-iterations", "5", "--plot", directory + "/r.png");
    assertFailed(outcome, 1, "did not converge: the residual is still above");
    assertThat(outcome.out()).contains("iterations: 5\n");
    assertThat(directory.resolve("r.png")).isNotEmptyFile();
  }

  @Test
  void theIterationFindsAnIndefiniteMatrixThatTheReaderCannot() throws IOException {
    String matrix = write("a.mtx", "array real symmetric / 3 3 / 1 / -.9 / -.9 / 1 / -.9 / 1");
    assertFailed(solve(2, matrix), 1, "not positive definite");
  }

  @Test
  void aToleranceBeyondRoundingIsNotClaimedToBeMet() throws IOException {
    assertFailed(solve(2, write("a.mtx", rod(40)), "--tolerance", "1e-25"), 1, "rounding keeps");
  }

  @Test
  void aSolutionBeyondADoubleIsCalledThat() throws IOException {
    String rhs = write("b.mtx", "array real general / 1 1 / 1e300");
    assertFailed(
        solve(2, write("a.mtx", "array real general / 1 1 / 1e-100"), "--rhs", rhs),
        1,
        "outgrew a double");
  }

  @ParameterizedTest
  @CsvSource({
    "--tolerance, 0",
    "--tolerance, 1",
    "--tolerance, NaN",
    "--tolerance, -1e-8",
    "--max-iterations, 0"
  })
  void anOptionOutOfRangeIsRefused(String option, String value) {
    assertThatThrownBy(() -> Arguments.parse(new Solve(), "a.mtx", option + "=" + value))
        .hasMessageContainingAll(option, "'" + value + "' is not");
  }

  private void assertFailed(Outcome outcome, int status, String cause) {
    assertThat(outcome.err()).containsOnlyOnce("solve: ").containsOnlyOnce(cause);
    assertThat(outcome.status()).isEqualTo(status);
    assertThat(outcome.out()).doesNotContain("CONVERGED");
    assertThat(out).hasContent("earlier");
  }

  private Outcome solve(int ranks, String... arguments) {
    String[] all =
        Stream.concat(Stream.of(arguments), Stream.of("--out", out.toString()))
            .toArray(String[]::new);
    return Console.onRanks(ranks, world -> Arguments.parse(new Solve(), all).run(world));
  }

  private String write(String name, String shorthand) throws IOException {
    return Files.writeString(directory.resolve(name), Texts.file(shorthand)).toString();
  }

  private static double[] solution(Path file, int size) {
    return Inputs.read(file, lines -> Inputs.vector(lines, size));
  }

  /** The second differences along so many points. */
  private static String rod(int size) {
    return "coordinate integer symmetric / %d %d %d / 1 1 2".formatted(size, size, 2 * size - 1)
        + IntStream.rangeClosed(2, size)
            .mapToObj(row -> " / %d %d -1 / %d %d 2".formatted(row, row - 1, row, row))
            .collect(Collectors.joining());
  }
}
