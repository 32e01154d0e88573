package io.parley.testkit.internal;

import java.util.List;
import java.util.stream.IntStream;

/** Shows a run's messages to a reader. */
public final class Exchange {
  private Exchange() {}

  public static List<String> lines(List<Sent> messages) {
    return messages.stream().map(message -> message + "; " + fate(message)).toList();
  }

  public static String mermaid(List<Sent> messages, int ranks) {
    var diagram = new StringBuilder("sequenceDiagram\n");
    IntStream.range(0, ranks)
        .filter(
            rank ->
                messages.stream().anyMatch(message -> message.from == rank || message.to == rank))
        .forEach(rank -> diagram.append("  participant R").append(rank).append('\n'));
    for (Sent message : messages) {
      boolean arrived = message.matched && message.failure == null;
      diagram
          .append("  R")
          .append(message.from)
          .append(arrived ? "->>R" : "--xR")
          .append(message.to);
      // To Mermaid, # starts an escape.
      diagram
          .append(": ")
          .append(message.envelope().replace("#", ""))
          .append(arrived ? "\n" : ", not received\n");
    }
    return diagram.toString();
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
