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
      // To Mermaid, # starts an escape.
      String label = message.envelope().replace("#", "") + (arrived ? "" : ", not received");
      diagram.append("  R" + message.from + (arrived ? "->>R" : "--xR") + message.to);
      diagram.append(": " + label + "\n");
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
