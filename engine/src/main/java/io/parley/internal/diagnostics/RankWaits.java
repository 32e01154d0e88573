package io.parley.internal.diagnostics;

import io.parley.internal.group.Group;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.CallSite;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one rank's threads wait for, as a deadlock report shows it. Ranks are those of the job. */
public final class RankWaits {
  private static final int MAX_LINES = 12;

  private final int rank;
  private final Set<Integer> awaited = new LinkedHashSet<>();
  private final List<String> lines = new ArrayList<>();
  private int omitted;

  public RankWaits(int rank) {
    this.rank = rank;
  }

  /** Adds a line such as "rank 3 has finished". */
  public void addState(String state) {
    add("  rank " + rank + " " + state);
  }

  /** Starts the lines of one thread. */
  public void addThread(CallSite site) {
    addState("is in " + site);
  }

  /**
   * Adds a request of the latest thread.
   *
   * @param peer the rank at its other end, or a negative number for any
   * @param started where the program started it, if that is known
   * @param nearMisses the messages that it nearly matches
   */
  public void addRequest(
      PeerOperation request,
      int peer,
      @Nullable CallSite started,
      Supplier<List<String>> nearMisses) {
    awaited.add(peer);
    if (lines.size() >= MAX_LINES) {
      omitted++;
    } else if (Group.isInternal(request.context())) {
      addWait("message " + (request instanceof Send ? "to" : "from") + " rank " + peer);
    } else {
      addWait(
          request.describe()
              + (peer == request.rank() ? "" : " (rank " + peer + " of the job)")
              + (started == null ? "" : " (" + started + ")"));
      nearMisses.get().forEach(miss -> add("    near miss: " + miss));
    }
  }

  public WaitReport.Entry toEntry(String footnote) {
    return new WaitReport.Entry(
        List.copyOf(awaited),
        String.join("\n", lines)
            + (omitted == 0 ? "" : "\n    and " + omitted + " more")
            + footnote);
  }

  void addWait(String operation) {
    add("    waiting for its " + operation);
  }

  private void add(String line) {
    if (lines.size() < MAX_LINES) {
      lines.add(line);
    } else {
      omitted++;
    }
  }
}
