package io.parley.internal.match;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** First-in, first-out queues, found by peer and tag without allocating a key. */
final class KeyedQueues<T> {
  private static final int INITIAL_SLOTS = 2;

  private @Nullable Fifo<T>[] slots = newSlots(INITIAL_SLOTS);
  private int fifos;
  private @Nullable Fifo<T> spare;

  /** The only entry, as under a blocking receive. It is in no fifo, which saves the hashing. */
  private @Nullable Place<T> sole;

  static final class Fifo<T> {
    private int peer;
    private int tag;
    private @Nullable Place<T> head;
    private @Nullable Place<T> tail;
    private @Nullable Fifo<T> nextInSlot;
  }

  boolean isEmpty() {
    return sole == null && fifos == 0;
  }

  @Nullable Place<T> first(int peer, int tag) {
    Place<T> only = sole;
    if (only != null) {
      return only.tag == tag && only.peer == peer ? only : null;
    }
    Fifo<T> fifo = fifos == 0 ? null : find(peer, tag);
    return fifo == null ? null : fifo.head;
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
    if (fifos == 0) {
      return sole == null ? List.of() : List.of(sole);
    }
    var places = new ArrayList<Place<T>>();
    for (Fifo<T> first : slots) {
      for (Fifo<T> fifo = first; fifo != null; fifo = fifo.nextInSlot) {
        for (Place<T> place = fifo.head; place != null; place = place.next) {
          places.add(place);
        }
      }
    }
    places.sort(Comparator.comparingLong(place -> place.age));
    return places;
  }

  private void link(Place<T> place) {
    Fifo<T> fifo = find(place.peer, place.tag);
    if (fifo == null) {
      fifo = open(place.peer, place.tag);
    }
    place.fifo = fifo;
    place.previous = fifo.tail;
    if (fifo.tail == null) {
      fifo.head = place;
    } else {
      fifo.tail.next = place;
    }
    fifo.tail = place;
  }

  private void unlink(Place<T> place) {
    Fifo<T> fifo = requireNonNull(place.fifo);
    if (place.previous == null) {
      fifo.head = place.next;
    } else {
      place.previous.next = place.next;
    }
    if (place.next == null) {
      fifo.tail = place.previous;
    } else {
      place.next.previous = place.previous;
    }
    place.fifo = null;
    place.previous = null;
    place.next = null;
    if (fifo.head == null) {
      close(fifo);
    }
  }

  private @Nullable Fifo<T> find(int peer, int tag) {
    Fifo<T> fifo = slots[slotOf(peer, tag)];
    while (fifo != null && (fifo.tag != tag || fifo.peer != peer)) {
      fifo = fifo.nextInSlot;
    }
    return fifo;
  }

  private Fifo<T> open(int peer, int tag) {
    if (++fifos > slots.length) {
      grow();
    }
    Fifo<T> fifo = spare == null ? new Fifo<>() : spare;
    spare = null;
    fifo.peer = peer;
    fifo.tag = tag;
    insert(fifo);
    return fifo;
  }

  private void close(Fifo<T> fifo) {
    int slot = slotOf(fifo.peer, fifo.tag);
    Fifo<T> before = requireNonNull(slots[slot]);
    if (before == fifo) {
      slots[slot] = fifo.nextInSlot;
    } else {
      while (before.nextInSlot != fifo) {
        before = requireNonNull(before.nextInSlot);
      }
      before.nextInSlot = fifo.nextInSlot;
    }
    fifos--;
    spare = fifo;
  }

  private void insert(Fifo<T> fifo) {
    int slot = slotOf(fifo.peer, fifo.tag);
    fifo.nextInSlot = slots[slot];
    slots[slot] = fifo;
  }

  private void grow() {
    @Nullable Fifo<T>[] old = slots;
    slots = newSlots(2 * old.length);
    for (Fifo<T> first : old) {
      for (Fifo<T> fifo = first; fifo != null; ) {
        Fifo<T> next = fifo.nextInSlot;
        insert(fifo);
        fifo = next;
      }
    }
  }

  private int slotOf(int peer, int tag) {
    long mixed = (((long) peer << 32) + tag) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> Long.numberOfLeadingZeros(slots.length - 1L));
  }

  @SuppressWarnings("unchecked") // Java has no generic arrays.
  private static <T> @Nullable Fifo<T>[] newSlots(int count) {
    return (Fifo<T>[]) new Fifo<?>[count];
  }
}
