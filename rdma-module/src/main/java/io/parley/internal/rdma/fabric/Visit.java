package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of transfers with one key: mark the owner's gate, read and check its record, move the
 * bytes, clear the gate.
 *
 * <p>That costs three small round trips. In return no bad key or range reaches a provider, which
 * would drop the connection and the good operations on it, and the owner knows when its memory is
 * no longer touched, which no provider tells it.
 */
final class Visit implements Outbox.Sender {
  private static final long PID = ProcessHandle.current().pid();

  private enum Stage {
    ENTERING,
    CHECKING,
    MOVING,
    LEAVING,
    OVER
  }

  /** What all the visits of an end use. */
  record Means(Outbox outbox, Notepads pads, Patience patience, long maxMessageBytes) {}

  private final Means means;
  private final FabricAddress peer;
  private final long key;
  private final List<Move> moves;
  private final Notepads.Pad pad;
  private final ArrayDeque<Outbox.Operation> unposted = new ArrayDeque<>();
  private Stage stage = Stage.ENTERING;
  private int inFlight;
  private boolean mayHaveEntered;
  private long deadlineNs;
  private @Nullable String problem;

  Visit(Means means, FabricAddress peer, long key, List<Move> moves, Notepads.Pad pad) {
    this.means = means;
    this.peer = peer;
    this.key = key;
    this.moves = moves;
    this.pad = pad;
    this.deadlineNs = means.patience.now() + means.patience.forVisitNs();
    writeGate(key, PID);
  }

  boolean isOver() {
    return stage == Stage.OVER;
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
    means.pads.giveBack(pad);
    for (Move move : moves) {
      move.complete(overriding != null ? overriding : problem);
    }
  }

  @Override
  public void ended(Outbox.Operation operation, @Nullable String operationProblem) {
    inFlight--;
    if (operationProblem != null) {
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
    if (problem == null || stage == Stage.LEAVING) {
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
      writeGate(0, 0);
    } else if (stage == Stage.ENTERING) {
      stage = Stage.CHECKING;
      FabricAddress.Table records = peer.records();
      queue(
          false,
          pad.record(),
          pad.entry(),
          records.base() + Directory.recordOf(key),
          records.key());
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

  private void writeGate(long visitedKey, long pid) {
    pad.gate().set(JAVA_LONG, Directory.VISITED_KEY, visitedKey);
    pad.gate().set(JAVA_LONG, Directory.VISITOR_PID, pid);
    queue(
        true,
        pad.gate(),
        pad.entry(),
        peer.gates().base() + Directory.gateOf(key),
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
