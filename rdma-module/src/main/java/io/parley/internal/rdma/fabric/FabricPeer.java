package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Gathers the transfers to one peer into visits, one at a time for each of its gates. */
final class FabricPeer implements RemotePeer {
  private static final String GONE = "the peer is gone";
  private static final long MAX_TRANSFER_BYTES = 1 << 20;

  /** Ample for a live peer to answer, which spares other peers a new connection. */
  private static final long FAREWELL_NS = 50_000_000;

  private final Visit.Means means;
  private final FabricAddress address;
  private final Consumer<FabricPeer> onClose;
  private final Map<Long, List<Move>> waitingByKey = new LinkedHashMap<>();
  private final Map<Integer, Visit> visitsBySlot = new LinkedHashMap<>();
  private final Queue<Visit> over = new ArrayDeque<>();

  /** For each gate, the latest key with which a visit lost track of an operation. */
  private final Map<Integer, Long> doubtfulKeys = new HashMap<>();

  private boolean closed;

  FabricPeer(Visit.Means means, FabricAddress address, Consumer<FabricPeer> onClose) {
    this.means = means;
    this.address = address;
    this.onClose = onClose;
  }

  @Override
  public long maxTransferBytes() {
    return Math.min(MAX_TRANSFER_BYTES, means.maxMessageBytes());
  }

  @Override
  public void get(Transfer transfer) throws RemoteMemoryException {
    accept(transfer, false);
  }

  @Override
  public void put(Transfer transfer) throws RemoteMemoryException {
    accept(transfer, true);
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    onClose.accept(this);
    visitsBySlot.values().forEach(visit -> visit.fail(GONE));
    long start = System.nanoTime();
    while (!visitsBySlot.isEmpty() && System.nanoTime() - start < FAREWELL_NS) {
      means.outbox().poll();
      advanceVisits();
      LockSupport.parkNanos(FAREWELL_NS / 1000);
    }
    visitsBySlot.values().forEach(Visit::abort);
    over.addAll(visitsBySlot.values());
    visitsBySlot.clear();
    completeVisits();
    waitingByKey.values().forEach(moves -> moves.forEach(move -> move.complete(GONE)));
    waitingByKey.clear();
  }

  void advance() {
    if (!waitingByKey.isEmpty() || !visitsBySlot.isEmpty()) {
      waitingByKey.entrySet().removeIf(waiting -> begin(waiting.getKey(), waiting.getValue()));
      advanceVisits();
      completeVisits();
    }
  }

  private void accept(Transfer transfer, boolean put) throws RemoteMemoryException {
    if (closed) {
      throw new RemoteMemoryException(GONE);
    }
    var move = new Move(transfer, put);
    waitingByKey.computeIfAbsent(transfer.key, _ -> new ArrayList<>()).add(move);
  }

  private boolean begin(long key, List<Move> moves) {
    int slot = Directory.slotOf(key);
    Notepads.Pad pad = visitsBySlot.containsKey(slot) ? null : means.pads().borrow();
    if (pad != null) {
      boolean doubtful = Objects.equals(doubtfulKeys.get(slot), key);
      visitsBySlot.put(slot, new Visit(means, address, key, moves, pad, doubtful));
    }
    return pad != null;
  }

  private void advanceVisits() {
    for (Iterator<Visit> visits = visitsBySlot.values().iterator(); visits.hasNext(); ) {
      Visit visit = visits.next();
      visit.advance();
      if (visit.isOver()) {
        visits.remove();
        if (visit.isDoubtful()) {
          doubtfulKeys.put(Directory.slotOf(visit.key), visit.key);
        }
        over.add(visit);
      }
    }
  }

  /** Apart from the rest, since a completion may start a transfer or close this peer. */
  private void completeVisits() {
    while (!over.isEmpty()) {
      over.remove().complete(closed ? GONE : null);
    }
  }
}
