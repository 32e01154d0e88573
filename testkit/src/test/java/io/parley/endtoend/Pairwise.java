package io.parley.endtoend;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInfo;

/**
 * Chooses a test's variants, so that it meets each link, shortcut setting, back end and rendezvous
 * at least once. Its name decides in which combinations, so the tests together meet them all. With
 * {@code -Plong}, every test runs on every variant.
 */
final class Pairwise {
  private static final boolean ALL = Boolean.getBoolean("test.long");

  private Pairwise() {}

  static Stream<Job> variants(TestInfo test) {
    return Stream.concat(host(turnOf(test)), cover(Job.networkVariants(), turnOf(test), "link"));
  }

  static Stream<Job> rendezvousVariants(TestInfo test) {
    return cover(Job.rendezvousVariants(), turnOf(test), "remote-memory", "rendezvous");
  }

  /** Successive turns give different combinations. */
  static Stream<Job> host(int turn) {
    return cover(Job.hostVariants(), turn, "link", "shortcut");
  }

  private static int turnOf(TestInfo test) {
    return test.getTestMethod().orElseThrow().getName().hashCode();
  }

  /** Takes the variant with the most values not yet met, until every key has had all its values. */
  private static Stream<Job> cover(Stream<Job> variants, int turn, String... keys) {
    if (ALL) {
      return variants;
    }
    var candidates = new ArrayList<>(variants.toList());
    Collections.rotate(candidates, turn);
    Set<String> unmet = new HashSet<>();
    candidates.forEach(job -> unmet.addAll(valuesOf(job, keys)));
    var chosen = new ArrayList<Job>();
    while (!unmet.isEmpty()) {
      Job best =
          Collections.max(
              candidates,
              Comparator.comparingLong(
                  job -> valuesOf(job, keys).stream().filter(unmet::contains).count()));
      valuesOf(best, keys).forEach(unmet::remove);
      chosen.add(best);
    }
    return chosen.stream();
  }

  private static List<String> valuesOf(Job job, String... keys) {
    return Stream.of(keys).map(key -> key + "=" + job.get(key)).toList();
  }
}
