package io.parley.samples.common;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A chart's axis: its range, which the ticks span, and their labels. */
public record Axis(boolean logarithmic, List<Double> ticks, DoubleFunction<String> label) {
  private static final int MOST_TICKS = 10;

  /** From 0 to at least this. */
  public static Axis ofCounts(long most) {
    long step = 1;
    for (int i = 0; step * (MOST_TICKS - 2) < most; i++) {
      step = i % 3 == 1 ? step * 5 / 2 : step * 2;
    }
    var ticks = new ArrayList<Double>();
    for (long tick = 0; tick < Math.max(most, 1) + step; tick += step) {
      ticks.add((double) tick);
    }
    return new Axis(false, ticks, tick -> Long.toString(Math.round(tick)));
  }

  /** Whole powers of ten around the positive ones of these values. */
  public static Axis ofDecades(DoubleStream values) {
    List<Double> ticks = powersAround(values, 10);
    boolean plain = ticks.getFirst() > 0.005 && ticks.getLast() < 2e5;
    return new Axis(
        true,
        ticks,
        tick ->
            !plain
                ? "1e" + Math.round(Math.log10(tick))
                : new BigDecimal(tick, new MathContext(1)).toPlainString());
  }

  /** Whole powers of eight around these sizes. */
  public static Axis ofBytes(DoubleStream sizes) {
    return new Axis(true, powersAround(sizes, 8), tick -> Sizes.format(Math.round(tick)));
  }

  /** From 0 at the first tick to 1 at the last. */
  double place(double value) {
    double first = scale(ticks.getFirst());
    return Math.clamp((scale(value) - first) / (scale(ticks.getLast()) - first), 0, 1);
  }

  private double scale(double value) {
    return logarithmic ? Math.log(value) : value;
  }

  private static List<Double> powersAround(DoubleStream values, int base) {
    DoubleSummaryStatistics powers =
        values
            .map(value -> Math.log(value) / Math.log(base))
            .filter(Double::isFinite)
            .summaryStatistics();
    int first = powers.getCount() == 0 ? 0 : (int) Math.floor(powers.getMin() + 1e-9);
    int last = Math.max(first + 1, (int) Math.ceil(powers.getMax() - 1e-9));
    int step = Math.ceilDiv(last - first, MOST_TICKS);
    return IntStream.iterate(first, power -> power < last + step, power -> power + step)
        .mapToObj(power -> Math.pow(base, power))
        .toList();
  }
}
