package io.parley.internal.request;

import java.util.Comparator;
import java.util.List;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** Gives requests the ids that frames name them by. An id is never 0, and never used twice. */
final class RequestTable {
  private final Long2ObjectHashMap<PeerOperation> byId = new Long2ObjectHashMap<>();
  private long lastId;
  private int sends;

  void add(PeerOperation request) {
    request.messenger.observer.transferring(request);
    request.id = ++lastId;
    byId.put(request.id, request);
    sends += request instanceof Send ? 1 : 0;
  }

  void remove(PeerOperation request) {
    byId.remove(request.id);
    sends -= request instanceof Send ? 1 : 0;
  }

  /** Null for a stale id, or for another peer's request. */
  @Nullable PeerOperation find(long id, int peer) {
    PeerOperation request = byId.get(id);
    return request != null && request.peer == peer ? request : null;
  }

  boolean holdsSends() {
    return sends > 0;
  }

  boolean holdsReceives() {
    return inUse() > sends;
  }

  int inUse() {
    return byId.size();
  }

  /** A snapshot, oldest first. */
  List<PeerOperation> all() {
    return byId.values().stream().sorted(Comparator.comparingLong(request -> request.id)).toList();
  }
}
