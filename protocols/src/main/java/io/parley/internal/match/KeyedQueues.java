package io.parley.internal.match;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** First-in, first-out queues, found by peer and tag. Each is a ring of places. */
final class KeyedQueues<T> {
  private final Long2ObjectHashMap<Place<T>> heads = new Long2ObjectHashMap<>();

  /** The head of one queue that is not in the map. A run of calls with one key needs no hashing. */
  private @Nullable Place<T> front;

  boolean isEmpty() {
    return front == null && heads.isEmpty();
  }

  @Nullable Place<T> first(int peer, int tag) {
    if (isAtFront(peer, tag)) {
      return front;
    }
    return heads.isEmpty() ? null : heads.get(keyOf(peer, tag));
  }

  /** Queues it last under its own key. */
  void add(Place<T> place) {
    place.queued = true;
    Place<T> head = first(place.peer, place.tag);
    if (head != null) {
      place.linkBefore(head);
    } else if (front == null) {
      front = place;
    } else {
      heads.put(keyOf(place.peer, place.tag), place);
    }
  }

  void remove(Place<T> place) {
    place.queued = false;
    boolean alone = place.next == place;
    if (place == front) {
      front = alone ? null : place.next;
    } else if (alone) {
      heads.remove(keyOf(place.peer, place.tag));
    } else if (first(place.peer, place.tag) == place) {
      heads.put(keyOf(place.peer, place.tag), place.next);
    }
    if (!alone) {
      place.unlink();
    }
  }

  /** Everything queued, oldest first. */
  List<Place<T>> all() {
    var places = new ArrayList<Place<T>>();
    for (Place<T> head :
        Stream.concat(Stream.ofNullable(front), heads.values().stream()).toList()) {
      places.add(head);
      for (Place<T> place = head.next; place != head; place = place.next) {
        places.add(place);
      }
    }
    places.sort(Comparator.comparingLong(place -> place.age));
    return places;
  }

  private boolean isAtFront(int peer, int tag) {
    return front != null && front.tag == tag && front.peer == peer;
  }

  private static long keyOf(int peer, int tag) {
    return ((long) peer << 32) + tag;
  }
}
