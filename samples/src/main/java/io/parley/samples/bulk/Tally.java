package io.parley.samples.bulk;

import java.util.ArrayList;
import java.util.List;

/** One carrier's rounds at one size. */
final class Tally {
  private final List<Double> throughputs = new ArrayList<>();
  private final List<Double> pingsMs = new ArrayList<>();

  void add(Sender.Result round, List<Long> pingsNs) {
    throughputs.add(round.mibPerSecond());
    pingsNs.forEach(ns -> pingsMs.add(ns / 1e6));
  }

  double medianMibPerSecond() {
    return quantile(throughputs, 0.5);
  }

  double pingP99Ms() {
    return quantile(pingsMs, 0.99);
  }

  private static double quantile(List<Double> values, double share) {
    return values.isEmpty()
        ? Double.NaN
        : values.stream().sorted().toList().get((int) Math.ceil(share * values.size()) - 1);
  }
}
