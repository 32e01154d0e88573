package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;

/** What must hold once every program has returned and nothing moves any more. */
final class Audit {
  private Audit() {}

  /** The first thing that the programs left undone, if any. */
  static Optional<String> ofPrograms(Ledger ledger, boolean allowsUnreceived) {
    return ledger
        .unreportedMismatch()
        .map(Failure::message)
        .or(() -> ofMessages(ledger, allowsUnreceived));
  }

  private static Optional<String> ofMessages(Ledger ledger, boolean allowsUnreceived) {
    return ledger.unreceived().stream()
        .filter(_ -> !allowsUnreceived)
        .map(message -> "a message was never received: " + message)
        .findFirst()
        .or(
            () ->
                ledger.open().stream()
                    .filter(open -> !ledger.mayBeLeft(open))
                    .map(open -> "a request was never completed: " + open + "; await or cancel it")
                    .findFirst());
  }

  /**
   * The first thing that an engine with no open request still holds, if any. Its credit is checked
   * with the peers given.
   */
  static Optional<String> ofEngines(
      Map<Integer, Messenger> messengers, IntFunction<Set<Integer>> peersOf) {
    for (var entry : messengers.entrySet()) {
      var survey = new Survey(entry.getValue());
      String prefix = "Parley's engine broke a rule: rank " + entry.getKey();
      for (String level : List.of("requests.open", "registrations.open", "transfers.open")) {
        long value = requireNonNull(survey.counters().get(level));
        if (value != 0) {
          return Optional.of(prefix + " is left with " + level + " = " + value);
        }
      }
      if (entry.getValue().shutdown.hasOpenRequests()) {
        return Optional.of(prefix + " came to rest with deferred work");
      }
      if (survey.slotsInUse() != 0) {
        return Optional.of(prefix + " did not return " + survey.slotsInUse() + " request slots");
      }
      for (int peer : peersOf.apply(entry.getKey())) {
        Messenger other = messengers.get(peer);
        long lost =
            other == null
                ? 0
                : survey.creditWith(peer).spent()
                    - new Survey(other).creditWith(entry.getKey()).owed();
        if (lost != 0) {
          return Optional.of(prefix + " lost " + lost + " bytes of credit with rank " + peer);
        }
      }
    }
    return Optional.empty();
  }
}
