package io.parley.internal.match;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** First-in, first-out queues, found by peer and tag. Each is a ring of places. */
final class KeyedQueues<T> {
  private final Long2ObjectHashMap<Place<T>> heads = new Long2ObjectHashMap<>();

  /** The only entry, as under a blocking receive. It is in no ring, which saves the hashing. */
  private @Nullable Place<T> sole;

  boolean isEmpty() {
    return sole == null && heads.isEmpty();
  }

  @Nullable Place<T> first(int peer, int tag) {
    Place<T> only = sole;
    if (only != null) {
      return only.tag == tag && only.peer == peer ? only : null;
    }
    return heads.isEmpty() ? null : heads.get(keyOf(peer, tag));
  }

  /** Queues it last under its own key. */
  void add(Place<T> place) {
    place.queued = true;
    if (isEmpty()) {
      sole = place;
      return;
    }
    if (sole != null) {
      link(sole);
      sole = null;
    }
    link(place);
  }

  void remove(Place<T> place) {
    place.queued = false;
    if (place == sole) {
      sole = null;
      return;
    }
    long key = keyOf(place.peer, place.tag);
    if (place.next == place) {
      heads.remove(key);
    } else if (heads.get(key) == place) {
      heads.put(key, place.next);
    }
    place.unlink();
  }

  /** Everything queued, oldest first. */
  List<Place<T>> all() {
    var places = new ArrayList<Place<T>>(sole == null ? List.of() : List.of(sole));
    for (Place<T> head : heads.values()) {
      places.add(head);
      for (Place<T> place = head.next; place != head; place = place.next) {
        places.add(place);
      }
    }
    places.sort(Comparator.comparingLong(place -> place.age));
    return places;
  }

  private void link(Place<T> place) {
    Place<T> head = heads.putIfAbsent(keyOf(place.peer, place.tag), place);
    if (head != null) {
      place.linkBefore(head);
    }
  }

  private static long keyOf(int peer, int tag) {
    return ((long) peer << 32) + tag;
  }
}
