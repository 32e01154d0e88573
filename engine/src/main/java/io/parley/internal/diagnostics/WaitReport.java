package io.parley.internal.diagnostics;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells users who waits for whom, in a real job or a simulated one. */
public record WaitReport(NavigableMap<Integer, Entry> byRank) {
  private static final int MAX_RANKS_SHOWN = 32;

  /** The ranks that one rank waits for, and its lines of the report. */
  public record Entry(List<Integer> awaited, String description) {}

  /** The whole report, for waits that can never end. */
  public String deadlock() {
    return "deadlock" + cycle() + "\n" + picture();
  }

  /** As in ", in the cycle rank 0 -> rank 1 -> rank 0"; or nothing. */
  public String cycle() {
    for (int start : byRank.keySet()) {
      var path = new LinkedHashSet<Integer>();
      Integer rank = start;
      while (rank != null && path.add(rank)) {
        rank =
            awaitedBy(rank).stream()
                .filter(next -> !awaitedBy(next).isEmpty())
                .findFirst()
                .orElse(null);
      }
      if (rank != null) {
        int closing = rank;
        return Stream.concat(
                path.stream().dropWhile(member -> member != closing), Stream.of(closing))
            .map(member -> "rank " + member)
            .collect(Collectors.joining(" -> ", ", in the cycle ", ""));
      }
    }
    return "";
  }

  /** A few lines for each rank. */
  public String picture() {
    int omitted = byRank.size() - MAX_RANKS_SHOWN;
    return byRank.values().stream()
        .limit(MAX_RANKS_SHOWN)
        .map(Entry::description)
        .collect(Collectors.joining("\n", "", omitted > 0 ? "\n  and " + omitted + " more" : ""));
  }

  private List<Integer> awaitedBy(int rank) {
    Entry entry = byRank.get(rank);
    return entry == null ? List.of() : entry.awaited;
  }
}
