package io.parley.testkit.internal;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The choices that one run may make, and those that it has made. */
final class Choices {
  private final @Nullable Set<Choice> kept;
  private final Map<Choice, Supplier<String>> made = new LinkedHashMap<>();

  /** With null, the seed has its way. Otherwise the run is a reduced one, and makes only these. */
  Choices(@Nullable Set<Choice> kept) {
    this.kept = kept;
  }

  /** Returns whether the run makes a choice that its seed {@code wants}, or does not. */
  boolean make(Choice choice, boolean wants, Supplier<String> description) {
    boolean makes = kept == null ? wants : kept.contains(choice);
    if (makes) {
      made.putIfAbsent(choice, description);
    }
    return makes;
  }

  List<Choice> made() {
    return made.keySet().stream().sorted(Comparator.comparing(Choice::kind)).toList();
  }

  /** What was chosen, for a reader: faults first, and timings last. */
  List<String> describe() {
    return made.entrySet().stream()
        .sorted(Comparator.comparing(entry -> entry.getKey().kind(), Comparator.reverseOrder()))
        .map(entry -> entry.getValue().get())
        .distinct()
        .toList();
  }
}
