package io.parley.internal.match;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A map for keys that every message looks up. It iterates in the order of insertion, and finds a
 * recently used key without boxing it.
 */
public final class LongMap<V> {
  private static final int CACHE_SLOTS = 256;

  private record Entry<V>(long key, V value) {}

  private final Map<Long, Entry<V>> entries = new LinkedHashMap<>();

  @SuppressWarnings("unchecked") // Java has no generic arrays.
  private final @Nullable Entry<V>[] cache = (Entry<V>[]) new Entry<?>[CACHE_SLOTS];

  public @Nullable V get(long key) {
    Entry<V> entry = cache[slotOf(key)];
    if (entry == null || entry.key != key) {
      entry = entries.get(key);
      cache[slotOf(key)] = entry;
    }
    return entry == null ? null : entry.value;
  }

  public void put(long key, V value) {
    entries.put(key, new Entry<>(key, value));
    cache[slotOf(key)] = null;
  }

  public void remove(long key) {
    entries.remove(key);
    cache[slotOf(key)] = null;
  }

  /** A snapshot. */
  public List<V> values() {
    return entries.values().stream().map(Entry::value).toList();
  }

  private static int slotOf(long key) {
    return (int) key & (CACHE_SLOTS - 1);
  }
}
