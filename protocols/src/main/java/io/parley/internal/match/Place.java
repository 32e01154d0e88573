package io.parley.internal.match;

import org.jspecify.annotations.Nullable;

/** A receive's or a message's place in line, by which it can be removed. */
public final class Place<T> {
  final T value;
  final long age;
  final long context;
  final int peer;
  final int tag;
  KeyedQueues.@Nullable Line<T> line;
  @Nullable Place<T> previous;
  @Nullable Place<T> next;

  /** The same message's place under another pattern. */
  @Nullable Place<T> twin;

  Place(T value, long age, long context, int peer, int tag) {
    this.value = value;
    this.age = age;
    this.context = context;
    this.peer = peer;
    this.tag = tag;
  }

  public T value() {
    return value;
  }
}
