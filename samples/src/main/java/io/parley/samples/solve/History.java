package io.parley.samples.solve;

import io.parley.samples.common.Axis;
import io.parley.samples.common.Chart;
import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Shows the residual as it falls, and keeps it for a plot. */
final class History implements ConjugateGradient.Progress {
  private static final long LONGEST_SILENCE_NS = 2_000_000_000;

  private final List<Chart.Point> points = new ArrayList<>();
  private double nextDecade = Double.POSITIVE_INFINITY;
  private long shownNs = System.nanoTime();

  @Override
  public void reached(int iteration, double residual) {
    points.add(new Chart.Point(iteration, residual));
    if (residual < nextDecade || System.nanoTime() - shownNs > LONGEST_SILENCE_NS) {
      System.out.printf(Locale.ROOT, "  step %7d  residual %.1e%n", iteration, residual);
      nextDecade = Math.min(nextDecade, Math.pow(10, Math.ceil(Math.log10(residual)) - 1));
      shownNs = System.nanoTime();
    }
  }

  BufferedImage plot(double tolerance) {
    int last = Math.max(1, points.size() - 1);
    var goal = List.of(new Chart.Point(0, tolerance), new Chart.Point(last, tolerance));
    DoubleStream heights =
        Stream.concat(points.stream(), goal.stream()).mapToDouble(Chart.Point::y);
    return Chart.draw(
        List.of(
            new Chart(
                "relative residual",
                "iteration",
                Axis.ofCounts(last),
                Axis.ofDecades(heights),
                List.of(new Chart.Line("residual", points), new Chart.Line("tolerance", goal)))));
  }
}
