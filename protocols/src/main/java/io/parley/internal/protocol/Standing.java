package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has befallen a group, as far as this rank knows. All its lanes share one. */
final class Standing {
  /** Members that have closed the group though their endpoints live, by peer. */
  final Map<Integer, Departure> leavers = new LinkedHashMap<>();

  /** Dead peers that no longer obstruct a receive from any source. */
  final BitSet acknowledged = new BitSet();

  @Nullable Failure revoked;

  boolean isIntact() {
    return revoked == null && leavers.isEmpty();
  }
}
