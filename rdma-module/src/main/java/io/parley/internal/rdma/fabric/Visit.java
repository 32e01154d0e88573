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
final class Visit implements Outbox.Sender {
  private enum Stage {
    ENTERING,
    CHECKING,
    MOVING,
    LEAVING,
    OVER
  }

  /** What all the visits of an end use. */
  record Means(Outbox outbox, Notepads pads, Patience patience, long maxMessageBytes) {}

  final long key;
  private final Means means;
  private final FabricAddress peer;
  private final List<Move> moves;
  private final Notepads.Pad pad;
  private final ArrayDeque<Outbox.Operation> unposted = new ArrayDeque<>();
  private Stage stage = Stage.ENTERING;
  private int inFlight;
  private boolean mayHaveEntered;
  private boolean keyWasReadAgain;

  /** Whether an operation with this key was lost track of, and so may yet reach the owner. */
  private boolean doubtful;

  private long deadlineNs;
  private @Nullable String problem;

  Visit(
      Means means,
      FabricAddress peer,
      long key,
      List<Move> moves,
      Notepads.Pad pad,
      boolean doubtful) {
    this.means = means;
    this.peer = peer;
    this.key = key;
    this.moves = moves;
    this.pad = pad;
    this.doubtful = doubtful;
    this.deadlineNs = means.patience.now() + means.patience.forVisitNs();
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
        if (means.patience.now() - deadlineNs >= 0) {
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
      deadlineNs = means.patience.now() + means.patience.forRetreatNs();
    }
  }

  /** Ends a failed visit at once. Other visits post their operations again. */
  void abort() {
    if (inFlight > 0) {
      means.outbox.takeAllBack();
    }
    unposted.clear();
    stage = Stage.OVER;
  }

  /** Once it is over. {@code overriding} fails even transfers whose bytes had moved. */
  void complete(@Nullable String overriding) {
    String outcome = overriding != null ? overriding : problem != null ? problem : checkKeyAgain();
    means.pads.giveBack(pad);
    for (Move move : moves) {
      move.complete(outcome);
    }
  }

  @Override
  public void ended(Outbox.Operation operation, @Nullable String operationProblem) {
    inFlight--;
    if (operationProblem == null) {
      keyWasReadAgain |= stage == Stage.LEAVING && !operation.rma().write();
    } else {
      doubtful = true;
      fail(
          "a libfabric "
              + (operation.rma().write() ? "write" : "read")
              + " failed: "
              + operationProblem);
    }
  }

  @Override
  public void takenBack(Outbox.Operation operation) {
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
      while (!unposted.isEmpty() && means.outbox.post(unposted.element())) {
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
            ? Directory.check(pad.record(), transfer, move.put)
            : Layout.CLOSED_ARENA;
    if (move.refusal == null) {
      long remote = pad.record().get(JAVA_LONG, Directory.PROVIDER_BASE) + transfer.address;
      queue(
          move.put,
          transfer.local,
          move.local,
          remote,
          pad.record().get(JAVA_LONG, Directory.PROVIDER_KEY));
    }
  }

  private @Nullable String checkKeyAgain() {
    if (!keyWasReadAgain) {
      return "the peer did not answer when its key was checked after the transfer";
    }
    return pad.record().get(JAVA_LONG, Directory.KEY) == key ? null : KeyCheck.WRONG_KEY;
  }

  private void readRecord() {
    FabricAddress.Table records = peer.records();
    queue(
        false, pad.record(), pad.entry(), records.base() + Directory.recordOf(key), records.key());
  }

  private void writeGate(boolean occupied) {
    pad.gate().set(JAVA_LONG, Directory.DOUBTFUL, 1);
    pad.gate().set(JAVA_LONG, Directory.VISITED_KEY, key);
    pad.gate().set(JAVA_LONG, Directory.OCCUPIED, occupied ? 1 : 0);
    long from = doubtful ? Directory.DOUBTFUL : Directory.VISITED_KEY;
    queue(
        true,
        pad.gate().asSlice(from),
        pad.entry(),
        peer.gates().base() + Directory.gateOf(key) + from,
        peer.gates().key());
  }

  private void queue(
      boolean write, MemorySegment local, LocalMemory.Entry entry, long remote, long providerKey) {
    for (long done = 0; done < local.byteSize(); ) {
      long bytes = Math.min(local.byteSize() - done, means.maxMessageBytes);
      var rma = new Endpoint.Rma(write, local.address() + done, bytes, remote + done, providerKey);
      unposted.add(new Outbox.Operation(this, peer, rma, entry));
      done += bytes;
    }
  }
}
