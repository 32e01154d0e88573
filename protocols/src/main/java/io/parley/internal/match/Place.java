package io.parley.internal.match;

import org.jspecify.annotations.Nullable;

/** A receive's or a message's place in line, by which it can be removed. */
public final class Place<T> {
  final T value;
  long age;
  int peer;
  int tag;
  boolean queued;
  Place<T> next = this;
  private Place<T> previous = this;

  /** The same message's place under another pattern. */
  @Nullable Place<T> twin;

  /** A place that is not in line yet. */
  public Place(T value) {
    this.value = value;
  }

  Place<T> under(long age, int peer, int tag) {
    this.age = age;
    this.peer = peer;
    this.tag = tag;
    return this;
  }

  void linkBefore(Place<T> other) {
    previous = other.previous;
    next = other;
    previous.next = this;
    other.previous = this;
  }

  void unlink() {
    previous.next = next;
    next.previous = previous;
    previous = this;
    next = this;
  }

  public boolean isQueued() {
    return queued;
  }

  public T value() {
    return value;
  }
}
