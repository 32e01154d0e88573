package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.rdma.KeyCheck;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of transfers with one key: mark the owner's gate, read and check its record, move the
 * bytes, and then clear the gate while reading the record again.
 *
 * <p>That costs three small round trips. In return no bad key or range reaches a provider, which
 * would drop the connection and the good operations on it, and the owner knows when its memory is
 * no longer touched, which no provider tells it. The owner may take the memory away in the middle
 * (see {@link Exports}), so the bytes count as moved only if the key is still good afterwards.
 */
final class Batch implements TransmitQueue.Sender {
  private enum Stage {
    ENTERING,
    CHECKING,
    MOVING,
    LEAVING,
    OVER
  }

  /** What all the batches of an end use. */
  record Resources(
      TransmitQueue transmitQueue,
      ScratchPool scratchPool,
      Timeouts timeouts,
      long maxMessageBytes) {}

  final long key;
  private final Resources resources;
  private final FabricAddress peer;
  private final List<Move> moves;
  private final ScratchPool.Scratch scratch;
  private final ArrayDeque<TransmitQueue.Operation> unposted = new ArrayDeque<>();
  private Stage stage = Stage.ENTERING;
  private int inFlight;
  private boolean mayHaveEntered;
  private boolean keyWasReadAgain;

  /** Whether an operation with this key was lost track of, and so may yet reach the owner. */
  private boolean doubtful;

  private long deadlineNs;
  private @Nullable String problem;

  Batch(
      Resources resources,
      FabricAddress peer,
      long key,
      List<Move> moves,
      ScratchPool.Scratch scratch,
      boolean doubtful) {
    this.resources = resources;
    this.peer = peer;
    this.key = key;
    this.moves = moves;
    this.scratch = scratch;
    this.doubtful = doubtful;
    this.deadlineNs = resources.timeouts.now() + resources.timeouts.batchNs();
    writeGate(true);
  }

  boolean isOver() {
    return stage == Stage.OVER;
  }

  boolean isDoubtful() {
    return doubtful;
  }

  void advance() {
    while (!isOver()) {
      postWhatFits();
      if (inFlight > 0 || !unposted.isEmpty()) {
        if (resources.timeouts.now() - deadlineNs >= 0) {
          fail("the peer did not answer in time");
          abort();
        }
        return;
      }
      beginNextStage();
    }
  }

  /** Moves nothing more, but still tries to clear the gate. */
  void fail(String why) {
    if (stage.compareTo(Stage.LEAVING) < 0 && problem == null) {
      problem = why;
      unposted.clear();
      deadlineNs = resources.timeouts.now() + Timeouts.CLEAN_UP_NS;
    }
  }

  /** Ends a failed batch at once. Other batches post their operations again. */
  void abort() {
    if (inFlight > 0) {
      resources.transmitQueue.takeAllBack();
    }
    unposted.clear();
    stage = Stage.OVER;
  }

  /**
   * Once it is over. {@code overriding} fails even transfers whose bytes had moved. Returns its
   * problem, if any.
   */
  @Nullable String complete(@Nullable String overriding) {
    String outcome = overriding != null ? overriding : problem != null ? problem : checkKeyAgain();
    resources.scratchPool.giveBack(scratch);
    for (Move move : moves) {
      move.complete(outcome);
    }
    return outcome;
  }

  @Override
  public void ended(TransmitQueue.Operation operation, @Nullable String operationProblem) {
    inFlight--;
    if (operationProblem == null) {
      keyWasReadAgain |= stage == Stage.LEAVING && !operation.rma().write();
    } else {
      doubtful = true;
      fail(
          "a libfabric %s failed: %s"
              .formatted(operation.rma().write() ? "write" : "read", operationProblem));
    }
  }

  @Override
  public void takenBack(TransmitQueue.Operation operation) {
    inFlight--;
    doubtful = true;
    if (stage == Stage.LEAVING && operation.rma().write()) {
      writeGate(false);
    } else if (problem == null) {
      unposted.add(operation);
    }
  }

  private void postWhatFits() {
    try {
      while (!unposted.isEmpty() && resources.transmitQueue.post(unposted.element())) {
        unposted.remove();
        inFlight++;
        mayHaveEntered = true;
      }
    } catch (FabricException failure) {
      unposted.clear();
      fail(String.valueOf(failure.getMessage()));
    }
  }

  private void beginNextStage() {
    if (stage == Stage.LEAVING || !mayHaveEntered) {
      stage = Stage.OVER;
    } else if (stage == Stage.MOVING || problem != null) {
      stage = Stage.LEAVING;
      writeGate(false);
      if (problem == null) {
        readRecord();
      }
    } else if (stage == Stage.ENTERING) {
      stage = Stage.CHECKING;
      readRecord();
    } else {
      stage = Stage.MOVING;
      moves.forEach(this::checkAndQueue);
    }
  }

  private void checkAndQueue(Move move) {
    Transfer transfer = move.transfer;
    move.refusal =
        transfer.local.scope().isAlive()
            ? Directory.check(scratch.record(), transfer, move.put)
            : Layout.CLOSED_ARENA;
    if (move.refusal == null) {
      long remote = scratch.record().get(JAVA_LONG, Directory.PROVIDER_BASE) + transfer.address;
      queue(
          move.put,
          transfer.local,
          move.local,
          remote,
          scratch.record().get(JAVA_LONG, Directory.PROVIDER_KEY));
    }
  }

  private @Nullable String checkKeyAgain() {
    if (!keyWasReadAgain) {
      return "the peer did not answer when its key was checked after the transfer";
    }
    return scratch.record().get(JAVA_LONG, Directory.KEY) == key ? null : KeyCheck.WRONG_KEY;
  }

  private void readRecord() {
    FabricAddress.Table records = peer.records();
    queue(
        false,
        scratch.record(),
        scratch.entry(),
        records.base() + Directory.recordOf(key),
        records.key());
  }

  private void writeGate(boolean occupied) {
    scratch.gate().set(JAVA_LONG, Directory.DOUBTFUL, 1);
    scratch.gate().set(JAVA_LONG, Directory.LATEST_KEY, key);
    scratch.gate().set(JAVA_LONG, Directory.OCCUPIED, occupied ? 1 : 0);
    long from = doubtful ? Directory.DOUBTFUL : Directory.LATEST_KEY;
    queue(
        true,
        scratch.gate().asSlice(from),
        scratch.entry(),
        peer.gates().base() + Directory.gateOf(key) + from,
        peer.gates().key());
  }

  private void queue(
      boolean write, MemorySegment local, LocalMemory.Entry entry, long remote, long providerKey) {
    for (long done = 0; done < local.byteSize(); ) {
      long bytes = Math.min(local.byteSize() - done, resources.maxMessageBytes);
      var rma =
          new FabricEndpoint.Rma(write, local.address() + done, bytes, remote + done, providerKey);
      unposted.add(new TransmitQueue.Operation(this, peer, rma, entry));
      done += bytes;
    }
  }
}
