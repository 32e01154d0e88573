package io.parley.internal.match;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive. Each is queued under its exact key, and under every wildcard
 * pattern that has ever been asked for, so a program pays only for the patterns that it uses.
 */
public final class UnexpectedQueue<T> {
  private final KeyedQueues<T> queues = new KeyedQueues<>();
  private int indexedPatterns = 1;
  private long arrived;

  public Place<T> add(int peer, int tag, T message) {
    Place<T> place = new Place<>(message).under(arrived++, peer, tag);
    queues.add(place);
    for (int pattern = 1; indexedPatterns >> pattern != 0; pattern++) {
      if ((indexedPatterns & 1 << pattern) != 0) {
        index(place, pattern);
      }
    }
    return place;
  }

  public void remove(Place<T> exact) {
    for (Place<T> place = exact; place != null; place = place.twin) {
      queues.remove(place);
    }
  }

  /** The oldest message that fits this receive. It stays queued. */
  public @Nullable T find(int peer, int tag) {
    int pattern = Wildcard.patternOf(peer, tag);
    if ((indexedPatterns & 1 << pattern) == 0) {
      indexedPatterns |= 1 << pattern;
      exactPlaces().forEach(place -> index(place, pattern));
    }
    Place<T> first = queues.first(peer, tag);
    return first == null ? null : first.value;
  }

  public boolean isEmpty() {
    return queues.isEmpty();
  }

  /** A snapshot, oldest first. */
  public List<T> all() {
    return exactPlaces().map(Place::value).toList();
  }

  private Stream<Place<T>> exactPlaces() {
    return queues.all().stream().filter(place -> Wildcard.patternOf(place.peer, place.tag) == 0);
  }

  private void index(Place<T> exact, int pattern) {
    int peer = Wildcard.peerUnder(pattern, exact.peer);
    int tag = Wildcard.tagUnder(pattern, exact.tag);
    Place<T> twin = new Place<>(exact.value).under(exact.age, peer, tag);
    twin.twin = exact.twin;
    exact.twin = twin;
    queues.add(twin);
  }
}
