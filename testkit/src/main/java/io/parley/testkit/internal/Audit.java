package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What must hold once every program has returned and nothing moves any more. */
final class Audit {
  private Audit() {}

  /** The first thing that the programs left undone, if any. */
  static Optional<String> ofPrograms(Ledger ledger) {
    return ledger.unreportedMismatch().map(Failure::message).or(() -> ofMessages(ledger));
  }

  private static Optional<String> ofMessages(Ledger ledger) {
    return ledger.unreceived().stream()
        .map(message -> "a message was never received: " + message)
        .findFirst()
        .or(
            () ->
                ledger.open().stream()
                    .map(open -> "a request was never completed: " + open + "; await or cancel it")
                    .findFirst());
  }

  /** The first thing that an engine with no open request still holds, if any. */
  static Optional<String> ofEngines(Map<Integer, Messenger> messengers, boolean withCredit) {
    for (var entry : messengers.entrySet()) {
      var survey = new Survey(entry.getValue());
      String prefix = "Parley's engine broke a rule: rank " + entry.getKey();
      for (String level : List.of("requests.open", "registrations.open", "transfers.open")) {
        long value = requireNonNull(survey.counters().get(level));
        if (value != 0) {
          return Optional.of(prefix + " is left with " + level + " = " + value);
        }
      }
      if (survey.slotsInUse() != 0) {
        return Optional.of(prefix + " did not return " + survey.slotsInUse() + " request slots");
      }
      for (var other :
          withCredit ? messengers.entrySet() : Map.<Integer, Messenger>of().entrySet()) {
        long lost =
            survey.creditWith(other.getKey()).spent()
                - new Survey(other.getValue()).creditWith(entry.getKey()).owed();
        if (lost != 0) {
          return Optional.of(
              prefix + " lost " + lost + " bytes of credit with rank " + other.getKey());
        }
      }
    }
    return Optional.empty();
  }
}
