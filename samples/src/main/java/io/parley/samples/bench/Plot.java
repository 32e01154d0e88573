package io.parley.samples.bench;

import io.parley.samples.common.Axis;
import io.parley.samples.common.Chart;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Draws measurements against their sizes, one chart for each pattern. */
final class Plot {
  private Plot() {}

  static BufferedImage draw(List<Measurement> all) {
    return Chart.draw(
        all.stream()
            .map(Measurement::pattern)
            .distinct()
            .map(
                pattern ->
                    chart(pattern, all.stream().filter(one -> one.pattern() == pattern).toList()))
            .toList());
  }

  private static Chart chart(Pattern pattern, List<Measurement> row) {
    boolean rate = pattern == Pattern.BANDWIDTH;
    List<Chart.Line> lines =
        rate
            ? List.of(line("median", row, Measurement::megabytesPerSecond))
            : List.of(
                line("median", row, Measurement::medianUs),
                line("p99", row, Measurement::p99Us),
                line("p99.9", row, Measurement::p999Us));
    return new Chart(
        pattern + (rate ? ", MB/s" : ", µs"),
        "message size",
        Axis.ofBytes(row.stream().mapToDouble(Measurement::bytes)),
        Axis.ofDecades(
            lines.stream().flatMap(line -> line.points().stream()).mapToDouble(Chart.Point::y)),
        lines);
  }

  private static Chart.Line line(
      String name, List<Measurement> row, ToDoubleFunction<Measurement> value) {
    return new Chart.Line(
        name,
        row.stream().map(one -> new Chart.Point(one.bytes(), value.applyAsDouble(one))).toList());
  }
}
