package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has befallen a group, as far as this rank knows. All its lanes share one. */
final class Standing {
  /** Members that have closed the group, or whose departure the endpoint has forgotten, by peer. */
  final Map<Integer, Departure> leavers = new LinkedHashMap<>();

  /** Dead peers that no longer obstruct a receive from any source. */
  final Set<Integer> acknowledged = new HashSet<>();

  /** Members that count as dead, by peer. Shared by a root group and all that are made from it. */
  final Map<Integer, Departure> evicted;

  /** Of a root group whose own rank was evicted: the peer at the other end of the broken link. */
  int cutOffFrom = Integer.MIN_VALUE;

  /** Of a root group. */
  @Nullable Evictions evictions;

  @Nullable Failure revoked;

  Standing(Map<Integer, Departure> evicted) {
    this.evicted = evicted;
  }

  boolean isIntact() {
    return revoked == null && leavers.isEmpty() && evicted.isEmpty();
  }
}
