package io.parley.internal.collective;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A group's collectives that have not ended, by number. */
final class Running {
  private final Map<Long, Collective> earlier = new LinkedHashMap<>();

  /** Kept out of the map, since it is the only one while calls block. */
  private @Nullable Collective latest;

  boolean isEmpty() {
    return latest == null && earlier.isEmpty();
  }

  void add(Collective collective) {
    if (latest != null) {
      earlier.put(latest.number, latest);
    }
    latest = collective;
  }

  void remove(Collective collective) {
    if (collective == latest) {
      latest = null;
    } else {
      earlier.remove(collective.number);
    }
  }

  @Nullable Collective find(long number) {
    return latest != null && latest.number == number ? latest : earlier.get(number);
  }

  /** Oldest first. */
  Stream<Collective> stream() {
    return Stream.concat(earlier.values().stream(), Stream.ofNullable(latest));
  }
}
