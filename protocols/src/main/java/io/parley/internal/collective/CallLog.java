package io.parley.internal.collective;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each of a group's collectives was: this rank's latest calls, and others' calls to come. */
final class CallLog {
  /** A call, and the rank that made it. */
  record Entry(int rank, Signature signature) {}

  private static final int REMEMBERED = 64;

  private final @Nullable Signature[] recent = new Signature[REMEMBERED];
  private final Map<Long, Entry> future = new HashMap<>();

  /** Kept out of the map, since a peer is often just one call ahead. */
  private @Nullable Entry next;

  private long started;

  /** How many collectives this rank has started, which is the next one's number. */
  long started() {
    return started;
  }

  /** Notes this rank's next call, and returns another rank's for the same number, if known. */
  @Nullable Entry start(Signature signature) {
    Entry foretold = next;
    recent[(int) (started++ % REMEMBERED)] = signature;
    next = future.isEmpty() ? null : future.remove(started);
    return foretold;
  }

  /** Null if it is forgotten. */
  @Nullable Signature own(long number) {
    return number >= 0 && started - number <= REMEMBERED
        ? recent[(int) (number % REMEMBERED)]
        : null;
  }

  /** Notes a call that this rank has yet to make, unless one is known; then returns that. */
  @Nullable Entry foretell(long number, Entry entry) {
    if (number > started) {
      return future.putIfAbsent(number, entry);
    }
    Entry known = next;
    next = known == null ? entry : known;
    return known;
  }
}
