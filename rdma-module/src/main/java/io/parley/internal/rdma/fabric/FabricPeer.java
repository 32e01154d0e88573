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

/** Gathers the transfers to one peer into batches, one at a time for each of its gates. */
final class FabricPeer implements RemotePeer {
  private static final String GONE = "the peer is gone";
  private static final long MAX_TRANSFER_BYTES = 1 << 20;

  /** Ample for a live peer to answer, which spares other peers a new connection. */
  private static final long FAREWELL_NS = 50_000_000;

  private final Batch.Resources resources;
  private final FabricAddress address;
  private final Consumer<FabricPeer> onClose;
  private final Map<Long, List<Move>> waitingByKey = new LinkedHashMap<>();
  private final Map<Integer, Batch> batchesBySlot = new LinkedHashMap<>();
  private final Queue<Batch> over = new ArrayDeque<>();

  /** For each gate, the latest key with which a batch lost track of an operation. */
  private final Map<Integer, Long> doubtfulKeys = new HashMap<>();

  private final RouteProof proof;
  private boolean closed;

  FabricPeer(
      Batch.Resources resources,
      FabricAddress address,
      RouteProof proof,
      Consumer<FabricPeer> onClose) {
    this.proof = proof;
    this.resources = resources;
    this.address = address;
    this.onClose = onClose;
  }

  @Override
  public long maxTransferBytes() {
    return Math.min(MAX_TRANSFER_BYTES, resources.maxMessageBytes());
  }

  @Override
  public boolean isProven() {
    if (proof.begin()) {
      waitingByKey.computeIfAbsent(Directory.PROOF_KEY, _ -> new ArrayList<>());
      proof.await(this::advance);
    }
    return proof.isGiven();
  }

  boolean isBeingProven() {
    return proof.isUnderWay();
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
    batchesBySlot.values().forEach(batch -> batch.fail(GONE));
    long start = System.nanoTime();
    while (!batchesBySlot.isEmpty() && System.nanoTime() - start < FAREWELL_NS) {
      resources.transmitQueue().poll();
      advanceBatches();
      LockSupport.parkNanos(FAREWELL_NS / 1000);
    }
    batchesBySlot.values().forEach(Batch::abort);
    over.addAll(batchesBySlot.values());
    batchesBySlot.clear();
    completeBatches();
    waitingByKey.values().forEach(moves -> moves.forEach(move -> move.complete(GONE)));
    waitingByKey.clear();
  }

  void advance() {
    if (!waitingByKey.isEmpty() || !batchesBySlot.isEmpty()) {
      waitingByKey.entrySet().removeIf(waiting -> begin(waiting.getKey(), waiting.getValue()));
      advanceBatches();
      completeBatches();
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
    ScratchPool.Scratch scratch =
        batchesBySlot.containsKey(slot) ? null : resources.scratchPool().borrow();
    if (scratch != null) {
      boolean doubtful = Objects.equals(doubtfulKeys.get(slot), key);
      batchesBySlot.put(slot, new Batch(resources, address, key, moves, scratch, doubtful));
    }
    return scratch != null;
  }

  private void advanceBatches() {
    for (Iterator<Batch> batches = batchesBySlot.values().iterator(); batches.hasNext(); ) {
      Batch batch = batches.next();
      batch.advance();
      if (batch.isOver()) {
        batches.remove();
        if (batch.isDoubtful()) {
          doubtfulKeys.put(Directory.slotOf(batch.key), batch.key);
        }
        over.add(batch);
      }
    }
  }

  /** Apart from the rest, since a completion may start a transfer or close this peer. */
  private void completeBatches() {
    while (!over.isEmpty()) {
      Batch batch = over.remove();
      String problem = batch.complete(closed ? GONE : null);
      if (batch.key == Directory.PROOF_KEY && !closed) {
        proof.end(problem);
      }
    }
  }
}
