package io.parley.samples.bench;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.parley.samples.common.Arguments;
import io.parley.samples.common.Console;
import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BenchTest {
  @TempDir Path directory;

  @Test
  @Tag("long")
  void twoProcessesMeasureTabulateAndDraw() throws Exception {
    Outcome outcome =
        runParley(
            directory,
            "bench",
            "--millis",
            "1",
            "--sizes",
            "8,4k",
            "--csv",
            "b.csv",
            "--plot",
            "b.png");
    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out())
        .containsSubsequence(
            "2 ranks, heap memory", "latency", "4 KiB", "Wrote b.csv", "Wrote b.png")
        .containsOnlyOnce("median");
    List<String> table = Files.readAllLines(directory.resolve("b.csv"));
    assertThat(table.getFirst()).isEqualTo(Measurement.CSV_HEADER);
    assertThat(table.stream().skip(1).map(line -> line.replaceFirst("(,[\\d.]+){6}$", "")))
        .containsExactly(
            "latency,8",
            "latency,4096",
            "bandwidth,8",
            "bandwidth,4096",
            "allreduce,8",
            "allreduce,4096");
    assertThat(ImageIO.read(directory.resolve("b.png").toFile()).getHeight()).isEqualTo(3 * 420);
  }

  @ParameterizedTest
  @ValueSource(strings = {"native", "shared"})
  void aThirdRankKeepsInStepWithTheChosenTests(String memory) {
    Outcome outcome =
        bench(3, "--millis=1", "--sizes=64", "--tests=allreduce,LATENCY", "--memory", memory);
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence("3 ranks, " + memory, "latency", "allreduce")
        .doesNotContain("bandwidth");
  }

  @Test
  void whatCannotBeDoneIsSaidOnceBeforeAnyMeasuring() {
    assertRefused(bench(1), "two ranks or more");
    assertRefused(bench(2, "--tests=,"), "--tests names none");
    assertRefused(bench(2, "--csv", directory + "/b", "--plot", directory + "/./b"), "both name");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          8                   | [8]
          1MiB, 4k,4 KB,512b  | [512, 4096, 1048576]
          8-64                | [8, 16, 24, 32, 48, 64]
          40-104              | [40, 48, 64, 96, 104]
          32m - 64M           | [33554432, 50331648, 67108864]
          """)
  void sizesAreListsAndRanges(String text, String expected) {
    assertThat(Arguments.parse(new Bench(), "--sizes", text).sizes.bytes()).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --sizes=0           | multiple of 8
          --sizes=12          | multiple of 8
          --sizes=65m         | multiple of 8
          --sizes=9999999999g | multiple of 8
          --sizes=1.5k        | multiple of 8
          --sizes=8,          | multiple of 8
          --sizes=-8          | multiple of 8
          --sizes=4k-8        | runs backwards
          --millis=0          | from 1 to 60000
          --tests=speed       | LATENCY
          --memory=disk       | HEAP
          """)
  void aBadOptionIsRefusedWithWhatWouldDo(String option, String hint) {
    assertThatThrownBy(() -> Arguments.parse(new Bench(), option)).hasMessageContaining(hint);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 1, 1",
    "5, 3, 5, 5",
    "100, 50, 99, 100",
    "150, 75, 149, 150",
    "2000, 1000, 1980, 1998"
  })
  void percentilesAreByNearestRank(int count, int median, int p99, int p999) {
    long[] samplesNs = LongStream.range(0, count).map(i -> 1000 * (count - i)).toArray();
    var found = Measurement.of(Pattern.ALLREDUCE, 8, samplesNs, 0);
    assertThat(new double[] {found.medianUs(), found.p99Us(), found.p999Us()})
        .containsExactly(new double[] {median, p99, p999}, within(1e-9));
  }

  @Test
  void aStepsTimeIsSharedAmongItsMessages() {
    assertThat(Measurement.of(Pattern.LATENCY, 8, new long[] {4000}, 24).csvLine())
        .isEqualTo("latency,8,1,2.000,2.000,2.000,4.0,24");
    assertThat(Measurement.of(Pattern.BANDWIDTH, 1000, new long[] {64_000}, 0).megabytesPerSecond())
        .isCloseTo(1000, within(1e-9));
  }

  private static void assertRefused(Outcome outcome, String cause) {
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).containsOnlyOnce(cause);
    assertThat(outcome.out()).isEmpty();
  }

  private static Outcome bench(int ranks, String... arguments) {
    return Console.onRanks(ranks, world -> Arguments.parse(new Bench(), arguments).run(world));
  }
}
