package io.parley.simulation;

import io.parley.Communicator;
import java.util.ArrayList;
import java.util.List;

/**
 * The matching rules, stated without the engine: taken in the order of their posting, receives each
 * get the oldest message left from their source that fits. Only the source of a wildcard is free.
 */
final class MatchingModel {
  private final List<Workload.Letter> waiting = new ArrayList<>();

  void sent(Workload.Letter letter) {
    waiting.add(letter);
  }

  Workload.Letter take(int source, int tag) {
    Workload.Letter oldest =
        waiting.stream()
            .filter(letter -> letter.from() == source)
            .filter(letter -> tag == Communicator.ANY_TAG || letter.tag() == tag)
            .findFirst()
            .orElseThrow(() -> new AssertionError("the model has no message from rank " + source));
    waiting.remove(oldest);
    return oldest;
  }
}
