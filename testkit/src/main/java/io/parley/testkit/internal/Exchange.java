package io.parley.testkit.internal;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Shows a run's history to a reader. */
public final class Exchange {
  /** How far back to look for what a livelock repeats. */
  private static final int RECENT = 200;

  private static final int MAX_REPEATS_SHOWN = 12;

  private Exchange() {}

  /** The messages of a run that passed. */
  public static List<String> messages(Run.Result result) {
    return lines(result.messages());
  }

  /** A run that passed. It was not reduced, so it leaves out its stalls, of which few matter. */
  public static String mermaid(Run.Result result) {
    return mermaid(
        result.history().stream()
            .filter(item -> !(item instanceof Note note && note.kind() == Note.Kind.STALL))
            .toList(),
        false);
  }

  static List<String> lines(List<? extends Happening> history) {
    return history.stream()
        .map(
            item ->
                switch (item) {
                  case Note note -> "* " + note;
                  case Sent message ->
                      message
                          + "; "
                          + fate(message)
                          + message.values().map(values -> "; holds " + values).orElse("");
                })
        .toList();
  }

  static String mermaid(List<Happening> history, boolean withValues) {
    var ranks = new TreeSet<Integer>();
    var body = new StringBuilder();
    for (Happening item : history) {
      switch (item) {
        case Note note -> {
          ranks.addAll(List.of(note.rank(), note.peer()));
          body.append(
              "  Note over R"
                  + note.rank()
                  + (note.peer() == note.rank() ? "" : ",R" + note.peer())
                  + ": "
                  + note.text());
        }
        case Sent message -> {
          ranks.addAll(List.of(message.from, message.to));
          boolean arrived = message.matched && message.failure == null;
          body.append("  R" + message.from + (arrived ? "->>R" : "--xR") + message.to);
          body.append(": " + message.envelope() + (arrived ? "" : ", not received"));
          message
              .values()
              .filter(_ -> withValues)
              .ifPresent(values -> body.append(' ').append(values));
        }
      }
      body.append('\n');
    }
    var diagram = new StringBuilder("sequenceDiagram\n");
    ranks.forEach(rank -> diagram.append("  participant R").append(rank).append('\n'));
    // To Mermaid, # starts an escape.
    return diagram + body.toString().replace("#", "");
  }

  /** What occurs more than once near the end of a run, and how often. */
  static SortedMap<String, Integer> repeats(History history) {
    List<Happening> past =
        history.all().stream()
            .filter(item -> !(item instanceof Sent message) || message.matched)
            .toList();
    var counts = new TreeMap<String, Integer>();
    Stream.concat(
            last(history.sent()).stream().map(Exchange::kindOf),
            last(past).stream().filter(Note.class::isInstance).map(Object::toString))
        .forEach(line -> counts.merge(line, 1, Integer::sum));
    counts.values().removeIf(count -> count == 1);
    while (counts.size() > MAX_REPEATS_SHOWN) {
      counts.remove(Collections.min(counts.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    return counts;
  }

  /** Each collective has another tag, and yet it is the same that repeats. */
  private static String kindOf(Sent message) {
    return message.site != null
        ? message.toString()
        : "rank " + message.from + " -> rank " + message.to + ": a step of a collective";
  }

  private static <T> List<T> last(List<T> items) {
    return items.subList(Math.max(0, items.size() - RECENT), items.size());
  }

  private static String fate(Sent message) {
    if (message.failure != null) {
      return "failed: " + message.failure.message();
    }
    return !message.matched
        ? "not received"
        : message.receivedAt == null ? "received" : "taken by " + message.receivedAt;
  }
}
