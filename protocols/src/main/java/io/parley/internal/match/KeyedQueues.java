package io.parley.internal.match;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** First-in, first-out queues, found by peer and tag without allocating a key. */
final class KeyedQueues<T> {
  private static final int INITIAL_SLOTS = 2;

  private @Nullable Line<T>[] slots = newSlots(INITIAL_SLOTS);
  private int lines;
  private @Nullable Line<T> spare;

  /** The only entry, as under a blocking receive. It is in no line, which saves the hashing. */
  private @Nullable Place<T> sole;

  static final class Line<T> {
    private int peer;
    private int tag;
    private @Nullable Place<T> head;
    private @Nullable Place<T> tail;
    private @Nullable Line<T> nextInSlot;
  }

  boolean isEmpty() {
    return sole == null && lines == 0;
  }

  @Nullable Place<T> first(int peer, int tag) {
    Place<T> only = sole;
    if (only != null) {
      return only.tag == tag && only.peer == peer ? only : null;
    }
    Line<T> line = lines == 0 ? null : find(peer, tag);
    return line == null ? null : line.head;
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
    } else {
      unlink(place);
    }
  }

  /** Everything queued, oldest first. */
  List<Place<T>> all() {
    if (lines == 0) {
      return sole == null ? List.of() : List.of(sole);
    }
    var places = new ArrayList<Place<T>>();
    for (Line<T> first : slots) {
      for (Line<T> line = first; line != null; line = line.nextInSlot) {
        for (Place<T> place = line.head; place != null; place = place.next) {
          places.add(place);
        }
      }
    }
    places.sort(Comparator.comparingLong(place -> place.age));
    return places;
  }

  private void link(Place<T> place) {
    Line<T> line = find(place.peer, place.tag);
    if (line == null) {
      line = open(place.peer, place.tag);
    }
    place.line = line;
    place.previous = line.tail;
    if (line.tail == null) {
      line.head = place;
    } else {
      line.tail.next = place;
    }
    line.tail = place;
  }

  private void unlink(Place<T> place) {
    Line<T> line = requireNonNull(place.line);
    if (place.previous == null) {
      line.head = place.next;
    } else {
      place.previous.next = place.next;
    }
    if (place.next == null) {
      line.tail = place.previous;
    } else {
      place.next.previous = place.previous;
    }
    place.line = null;
    place.previous = null;
    place.next = null;
    if (line.head == null) {
      close(line);
    }
  }

  private @Nullable Line<T> find(int peer, int tag) {
    Line<T> line = slots[slotOf(peer, tag)];
    while (line != null && (line.tag != tag || line.peer != peer)) {
      line = line.nextInSlot;
    }
    return line;
  }

  private Line<T> open(int peer, int tag) {
    if (++lines > slots.length) {
      grow();
    }
    Line<T> line = spare == null ? new Line<>() : spare;
    spare = null;
    line.peer = peer;
    line.tag = tag;
    insert(line);
    return line;
  }

  private void close(Line<T> line) {
    int slot = slotOf(line.peer, line.tag);
    Line<T> before = requireNonNull(slots[slot]);
    if (before == line) {
      slots[slot] = line.nextInSlot;
    } else {
      while (before.nextInSlot != line) {
        before = requireNonNull(before.nextInSlot);
      }
      before.nextInSlot = line.nextInSlot;
    }
    lines--;
    spare = line;
  }

  private void insert(Line<T> line) {
    int slot = slotOf(line.peer, line.tag);
    line.nextInSlot = slots[slot];
    slots[slot] = line;
  }

  private void grow() {
    @Nullable Line<T>[] old = slots;
    slots = newSlots(2 * old.length);
    for (Line<T> first : old) {
      for (Line<T> line = first; line != null; ) {
        Line<T> next = line.nextInSlot;
        insert(line);
        line = next;
      }
    }
  }

  private int slotOf(int peer, int tag) {
    long mixed = (((long) peer << 32) + tag) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }

  @SuppressWarnings("unchecked") // Java has no generic arrays.
  private static <T> @Nullable Line<T>[] newSlots(int count) {
    return (Line<T>[]) new Line<?>[count];
  }
}
