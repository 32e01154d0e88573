package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Slots;
import java.lang.foreign.MemorySegment;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** Waits until a peer has written a stamp into its slot. It stands where a receive would. */
public final class SlotWait extends PeerOperation {
  /** Each rank's. */
  private final MemorySegment[] slots;

  private int awaitedRank;
  private long offset;
  private long stamp;
  private boolean waiting;

  public SlotWait(Messenger messenger, Group group, MemorySegment[] slots) {
    super(messenger, group, group.rank(), 0);
    this.context = group.collectiveContext();
    this.slots = slots;
  }

  /** Starts it, for the first time or after it has ended. */
  public void start(int rank, int callTag, long at, long awaitedStamp) {
    renew();
    awaitedRank = rank;
    peer = group.peerOf(rank);
    tag = callTag;
    offset = at;
    stamp = awaitedStamp;
    admit();
  }

  public boolean isWaiting() {
    return waiting;
  }

  @Override
  public boolean cancel() {
    boolean cancelled = waiting;
    if (cancelled) {
      messenger.observer.cancelling(this);
      stop(Failure.CANCELLED);
    }
    return cancelled;
  }

  @Override
  public String describe() {
    return "wait for the slot of " + describeEnvelope();
  }

  @Override
  void begin() {
    waiting = true;
    messenger.counters.slotWaits++;
    messenger.slotWaits.add(this);
  }

  @Override
  Behavior<RequestEvent> firstBehavior() {
    throw new IllegalStateException("a wait for a slot has no actor");
  }

  boolean hasArrived() {
    return Slots.read(slots[awaitedRank], offset) == stamp;
  }

  void poll() {
    // Asked first, since what a peer wrote before it went still counts.
    Departure gone = messenger.peers.departureOf(peer, group);
    Failure terminal = messenger.shutdown.terminalFailure();
    if (terminal != null) {
      stop(terminal);
    } else if (hasArrived()) {
      stop(null);
    } else if (gone != null) {
      stop(group.failureOf(gone));
    }
  }

  private void stop(@Nullable Failure outcome) {
    waiting = false;
    messenger.slotWaits.remove(this);
    finish(outcome);
  }
}
