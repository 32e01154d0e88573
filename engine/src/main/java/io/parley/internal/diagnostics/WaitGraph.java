package io.parley.internal.diagnostics;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The stalls of some ranks, by rank. */
public record WaitGraph(NavigableMap<Integer, Stall> stalls) {
  /**
   * The stalls of this rank, of those that could wake it, and so on. Empty if any of them is not
   * waiting.
   */
  static Optional<WaitGraph> around(int rank, StallStore store) {
    var stalls = new TreeMap<Integer, Stall>();
    for (var unread = new ArrayDeque<>(List.of(rank)); !unread.isEmpty(); ) {
      int next = unread.remove();
      if (!stalls.containsKey(next)) {
        Optional<Stall> stall = Stall.decode(store.read(next));
        if (stall.isEmpty()) {
          return Optional.empty();
        }
        stalls.put(next, stall.get());
        unread.addAll(stall.get().wakers());
      }
    }
    return Optional.of(new WaitGraph(stalls));
  }

  /** Whether the same ranks have posted again, unchanged, with no frame on its way between them. */
  boolean standsStillSince(WaitGraph earlier) {
    return stalls.keySet().equals(earlier.stalls.keySet())
        && stalls.values().stream()
            .allMatch(
                stall ->
                    stall.continues(requireNonNull(earlier.stalls.get(stall.rank())))
                        && stalls.values().stream().allMatch(stall::hasReadAllFrom));
  }

  /** Whether a verdict has been posted on this very wait, and not on one that has since ended. */
  boolean hasVerdictOn(int rank, long waitId) {
    return stalls.values().stream()
        .anyMatch(stall -> Objects.equals(stall.deadlocked().get(rank), waitId));
  }

  Map<Integer, Long> waitIds() {
    return stalls.values().stream().collect(Collectors.toMap(Stall::rank, Stall::waitId));
  }

  /** Whether every rank here that reads this one's posts has a verdict too, or has moved on. */
  boolean isKnownToAll(int rank, StallStore store) {
    var readers = new HashSet<>(Set.of(rank));
    for (boolean grown = true; grown; ) {
      grown = false;
      for (Stall stall : stalls.values()) {
        grown |= stall.wakers().stream().anyMatch(readers::contains) && readers.add(stall.rank());
      }
    }
    return readers.stream()
        .flatMap(reader -> Stall.decode(store.read(reader)).stream())
        .noneMatch(
            latest ->
                latest.deadlocked().isEmpty()
                    && latest.waitId() == requireNonNull(stalls.get(latest.rank())).waitId());
  }

  boolean isCertain() {
    return stalls.values().stream().allMatch(stall -> stall.status() == Stall.Status.BLOCKED);
  }

  public WaitReport report() {
    var entries = new TreeMap<Integer, WaitReport.Entry>();
    stalls.forEach((rank, stall) -> entries.put(rank, stall.waits()));
    return new WaitReport(entries);
  }
}
