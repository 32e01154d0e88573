package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.runtime.CallSite;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What has happened in a run, in order. A message has its place where it was matched. */
final class History {
  /** Ranks that time out for ever would fill the heap, and only the end is shown. */
  private static final int MAX_NOTES = 1_000;

  /** A point in the history. */
  record Moment(int matchesBefore, long order) {}

  private record Placed(Moment moment, Note note) {}

  private final List<Sent> sent = new ArrayList<>();
  private final List<Sent> matches = new ArrayList<>();
  private final ArrayDeque<Placed> notes = new ArrayDeque<>();
  private final Map<CallSite, CallSite> sites = new HashMap<>();
  private long moments;
  private boolean timeoutCutIn;

  /** Where the program has called Parley. Equal sites are one object, since a run keeps many. */
  CallSite here() {
    return sites.computeIfAbsent(CallSite.here(), site -> site);
  }

  void posted(Sent message) {
    sent.add(message);
  }

  void matched(Sent message) {
    matches.add(message);
  }

  Moment now() {
    return new Moment(matches.size(), moments++);
  }

  void note(Note note) {
    note(now(), note);
  }

  private void note(Moment moment, Note note) {
    if (notes.size() == MAX_NOTES) {
      notes.removeFirst();
    }
    notes.add(new Placed(moment, note));
  }

  /** It is shown where it fired, though only the rank's next turn tells that it mattered. */
  void timedOut(Timeout timer, long timeoutNs, CallSite site) {
    timeoutCutIn |= timer.cutIn && timeoutNs > 0;
    int rank = timer.task.rank;
    note(
        requireNonNull(timer.firedAt),
        new Note(
            Note.Kind.TIMEOUT,
            rank,
            rank,
            "rank " + rank + " times out after " + describe(timeoutNs),
            site));
  }

  /** Whether a wait timed out that might have ended well on a faster system. */
  boolean hasTimeoutThatCutIn() {
    return timeoutCutIn;
  }

  /** In the order of their sends. */
  List<Sent> sent() {
    return sent;
  }

  /** The messages that were never matched come last. */
  List<Happening> all() {
    var all = new ArrayList<Happening>();
    int next = 0;
    for (Placed placed :
        notes.stream().sorted(Comparator.comparingLong(each -> each.moment.order)).toList()) {
      all.addAll(matches.subList(next, placed.moment.matchesBefore));
      next = placed.moment.matchesBefore;
      all.add(placed.note);
    }
    all.addAll(matches.subList(next, matches.size()));
    sent.stream().filter(message -> !message.matched).forEach(all::add);
    return all;
  }

  private static String describe(long ns) {
    if (ns % 1_000_000_000 == 0) {
      return ns / 1_000_000_000 + " s";
    }
    return ns % 1_000_000 == 0 ? ns / 1_000_000 + " ms" : ns + " ns";
  }
}
