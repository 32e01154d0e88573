package io.parley.internal.match;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives that wait for a message. Their peer and tag may be {@link Wildcard#ANY}. */
public final class PostedQueue<T> {
  private final KeyedQueues<T> queues = new KeyedQueues<>();
  private long posted;
  private int wildcards;

  public void add(int peer, int tag, Place<T> place) {
    queues.add(place.under(posted++, peer, tag));
    wildcards += Integer.signum(Wildcard.patternOf(peer, tag));
  }

  public void remove(Place<T> place) {
    queues.remove(place);
    wildcards -= Integer.signum(Wildcard.patternOf(place.peer, place.tag));
  }

  /** The oldest receive that fits this message. It stays queued. */
  public @Nullable T find(int peer, int tag) {
    Place<T> oldest = queues.first(peer, tag);
    for (int pattern = 1; wildcards > 0 && pattern < Wildcard.PATTERNS; pattern++) {
      Place<T> other =
          queues.first(Wildcard.peerUnder(pattern, peer), Wildcard.tagUnder(pattern, tag));
      if (other != null && (oldest == null || other.age < oldest.age)) {
        oldest = other;
      }
    }
    return oldest == null ? null : oldest.value;
  }

  public boolean isEmpty() {
    return queues.isEmpty();
  }

  /** A snapshot, oldest first. */
  public List<T> all() {
    return queues.all().stream().map(Place::value).toList();
  }
}
