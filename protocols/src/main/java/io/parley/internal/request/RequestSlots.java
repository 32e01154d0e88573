package io.parley.internal.request;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives requests the ids that frames name them by. An id is never valid twice. */
final class RequestSlots {
  private @Nullable PeerOperation[] requests = new PeerOperation[0];
  private int[] generations = new int[0];
  private int[] free = new int[0];
  private int freeCount;
  private int sends;

  void add(PeerOperation request) {
    request.messenger.observer.transferring(request);
    if (freeCount == 0) {
      grow();
    }
    int slot = free[--freeCount];
    requests[slot] = request;
    sends += request instanceof Send ? 1 : 0;
    // Generation 0 is skipped, so that no id is 0.
    generations[slot] = generations[slot] == -1 ? 1 : generations[slot] + 1;
    request.id = (long) generations[slot] << 32 | slot;
  }

  void remove(PeerOperation request) {
    int slot = (int) request.id;
    requests[slot] = null;
    sends -= request instanceof Send ? 1 : 0;
    free[freeCount++] = slot;
  }

  /** Null for a stale id, or for another peer's request. */
  @Nullable PeerOperation find(long id, int peer) {
    int slot = (int) id;
    PeerOperation request = slot >= 0 && slot < requests.length ? requests[slot] : null;
    return request != null && request.id == id && request.peer == peer ? request : null;
  }

  boolean holdsSends() {
    return sends > 0;
  }

  boolean holdsReceives() {
    return inUse() > sends;
  }

  int inUse() {
    return requests.length - freeCount;
  }

  /** A snapshot. */
  List<PeerOperation> all() {
    var all = new ArrayList<PeerOperation>(inUse());
    for (PeerOperation request : requests) {
      if (request != null) {
        all.add(request);
      }
    }
    return all;
  }

  private void grow() {
    int before = requests.length;
    int after = Math.max(16, 2 * before);
    requests = Arrays.copyOf(requests, after);
    generations = Arrays.copyOf(generations, after);
    free = new int[after];
    for (int slot = after - 1; slot >= before; slot--) {
      free[freeCount++] = slot;
    }
  }
}
