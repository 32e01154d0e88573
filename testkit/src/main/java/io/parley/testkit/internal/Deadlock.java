package io.parley.testkit.internal;

import io.parley.internal.request.Expectation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.CallSite;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Explains a standstill: who waits for whom, the cycle among them, and messages that nearly fit.
 */
final class Deadlock {
  private static final int MAX_LINES = 32;

  private final List<SimDriver> ranks;
  private final BitSet finished;
  private final Ledger ledger;

  Deadlock(List<SimDriver> ranks, BitSet finished, Ledger ledger) {
    this.ranks = ranks;
    this.finished = finished;
    this.ledger = ledger;
  }

  String describe() {
    var lines = new ArrayList<String>();
    for (SimDriver rank : ranks) {
      if (finished.get(rank.rank) || rank.isKilled()) {
        lines.add("  rank " + rank.rank + (rank.isKilled() ? " was killed" : " has finished"));
      } else {
        rank.strands.forEach(strand -> describe(strand, lines));
      }
    }
    String more = lines.size() > MAX_LINES ? "\n  and " + (lines.size() - MAX_LINES) + " more" : "";
    return "deadlock"
        + cycle()
        + "\n"
        + String.join("\n", lines.subList(0, Math.min(lines.size(), MAX_LINES)))
        + more;
  }

  private void describe(Strand strand, List<String> lines) {
    lines.add(
        "  rank " + strand.rank.rank + " is in " + CallSite.of(strand.thread.getStackTrace()));
    for (Ledger.Open wait : waitsOf(strand)) {
      PeerOperation operation = wait.operation;
      lines.add(
          "    waiting for its "
              + (wait.site == null
                  ? "message "
                      + (operation instanceof Send ? "to" : "from")
                      + " rank "
                      + operation.rank()
                  : operation.describe() + " (" + wait.site + ")"));
      if (operation instanceof Expectation) {
        ledger.unreceived().stream()
            .filter(
                message ->
                    message.to == wait.rank
                        && (message.from == operation.peer() || message.tag == operation.tag()))
            .limit(3)
            .forEach(message -> lines.add("    near miss: " + message));
      }
    }
  }

  private List<Ledger.Open> waitsOf(Strand strand) {
    List<PeerOperation> awaited = strand.awaited == null ? null : strand.awaited.awaited();
    // A rank that polls, or waits for a future, may be after any of its requests.
    return ledger.open().stream()
        .filter(open -> open.rank == strand.rank.rank)
        .filter(open -> awaited == null || awaited.contains(open.operation))
        .toList();
  }

  private String cycle() {
    for (SimDriver start : ranks) {
      var path = new ArrayList<Integer>();
      int rank = start.rank;
      while (rank >= 0 && !path.contains(rank)) {
        path.add(rank);
        rank = awaitedBy(ranks.get(rank));
      }
      if (rank >= 0) {
        path.add(rank);
        return path.stream()
            .skip(path.indexOf(rank))
            .map(member -> "rank " + member)
            .collect(Collectors.joining(" -> ", ", in the cycle ", ""));
      }
    }
    return "";
  }

  /** A rank that this one waits for and that has not finished, or -1. */
  private int awaitedBy(SimDriver rank) {
    return rank.strands.stream()
        .filter(_ -> !finished.get(rank.rank))
        .flatMap(strand -> waitsOf(strand).stream())
        .mapToInt(wait -> wait.operation.peer())
        .filter(peer -> peer >= 0 && !finished.get(peer))
        .findFirst()
        .orElse(-1);
  }
}
