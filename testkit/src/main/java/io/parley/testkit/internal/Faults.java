package io.parley.testkit.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plants the faults that a setup asks for, unless a reduction has left them out. */
record Faults(
    Timeline timeline,
    History history,
    List<SimDriver> drivers,
    SimNetwork network,
    SimMemory.Fabric fabric) {
  void plant(Setup setup) {
    // A fault is named by its index, which must not change when a reduction adds its own limit.
    List<Setup.Twist> twists = Stream.concat(drawKills(setup), setup.twists().stream()).toList();
    for (int index = 0; index < twists.size(); index++) {
      switch (twists.get(index)) {
        case Setup.Kill(int rank) ->
            plant(index, "the death of rank " + rank, drivers.get(rank)::killSometime);
        case Setup.BreakLink(int rank, int other) -> {
          String link = "link between ranks " + rank + " and " + other;
          var note = new Note(Note.Kind.FAULT, rank, other, "the " + link + " breaks", null);
          plant(
              index,
              "the broken " + link,
              () -> network.breakSometime(rank, other, () -> history.note(note)));
        }
        case Setup.FailRegistrations _ ->
            plant(index, "failed registrations", () -> fabric.failsRegistrations = true);
        case Setup.FailTransfers _ ->
            plant(index, "failed transfers", () -> fabric.failsTransfers = true);
        default -> {}
      }
    }
  }

  /** The victims of {@code killAny}, who are none of those that die anyway. */
  private Stream<Setup.Twist> drawKills(Setup setup) {
    Dice dice = Dice.keyed(timeline.seed, -6);
    List<Setup.Kill> spared =
        IntStream.range(0, setup.ranks())
            .mapToObj(Setup.Kill::new)
            .filter(kill -> !setup.has(kill))
            .collect(Collectors.toCollection(ArrayList::new));
    var kills = new ArrayList<Setup.Twist>();
    while (kills.size() < setup.anyKills() && !spared.isEmpty()) {
      kills.add(spared.remove(dice.below(spared.size())));
    }
    return kills.stream();
  }

  private void plant(int index, String description, Runnable fault) {
    if (timeline.choices.make(new Choice(Choice.Kind.FAULT, 0, index), true, () -> description)) {
      fault.run();
    }
  }
}
