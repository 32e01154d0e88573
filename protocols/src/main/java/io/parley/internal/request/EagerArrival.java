package io.parley.internal.request;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Copy;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An eager message. It holds its credit, and the bytes so far, until a receive takes over. If its
 * sender had no credit, it is deferred: only its envelope has come, and its data follows when
 * credit returns or when a receive demands it.
 */
final class EagerArrival extends Arrival {
  private static final long FIRST_ROOM = 64 * 1024;

  private final long sendId;
  private MemorySegment held = MemorySegment.NULL;
  private long arrived;
  private boolean deferred;
  private boolean begun;
  private boolean holdsCredit;
  private @Nullable Receive receive;
  private @Nullable String problem;
  private boolean refused;

  EagerArrival(Peer peer, Header envelope, long bytes) {
    super(peer, envelope, bytes);
    this.deferred = envelope.kind == FrameKind.ANNOUNCE;
    this.sendId = deferred ? envelope.origin : 0;
    this.holdsCredit = !deferred;
  }

  boolean isWhole() {
    return arrived == bytes && begun;
  }

  boolean continuesWith(long position, long length) {
    return position == arrived && length <= bytes - arrived;
  }

  /** The data of a deferred message begins. Demanded data has a receive, and so needs no credit. */
  void resume(boolean demanded) throws MalformedFrameException {
    if (demanded && receive == null) {
      throw new MalformedFrameException("data that nobody demanded had no credit");
    } else if (!demanded) {
      peer.channel.credit.peerSpends(bytes);
      holdsCredit = true;
    }
    deferred = false;
    if (receive != null || refused) {
      returnCredit();
    } else if (place != null && !peer.messenger.contexts.keeps(this)) {
      peer.messenger.matcher.refuseIfQueued(this);
    }
  }

  void append(MemorySegment from, long offset, long length) {
    Counters counters = peer.messenger.counters;
    if (receive != null) {
      counters.eagerBytes += receive.takePiece(from, offset, length);
    } else if (!refused) {
      makeRoom(arrived + length);
      Copy.bytes(from, offset, held, arrived, length);
      counters.unexpectedBytes += length;
    }
    begun = true;
    arrived += length;
    if (receive != null && isWhole()) {
      receive.arrived();
    }
  }

  /** The sender cannot finish the message. */
  void abort(String why) {
    problem = why;
    deferred = false;
    if (receive != null) {
      receive.tell(new RequestEvent.Failed(Failure.of(why)));
    }
  }

  /** Asks for the data of a deferred message, unless it has begun to come. */
  private void demand() {
    if (deferred) {
      peer.channel.sendControl(new Frame(FrameKind.DEMAND, sendId, 0));
    }
  }

  @Override
  long sendId() {
    return sendId;
  }

  @Override
  boolean isWithItsSender() {
    return deferred;
  }

  @Override
  void deliverTo(Receive matched) {
    MemorySegment early = release();
    if (problem != null) {
      matched.finish(Failure.of(problem));
    } else if (isWhole()) {
      matched.takeWhole(early, 0);
    } else if (peer.departure != null) {
      matched.finish(matched.group.failureOf(peer.departure));
    } else {
      receive = matched;
      peer.messenger.inTransfer.add(matched);
      matched.expectStream(0, bytes);
      if (deferred) {
        // The data is often in the link already.
        peer.messenger.afterPoll(this::demand);
      } else {
        peer.messenger.counters.eagerBytes += matched.takePiece(early, 0, arrived);
      }
    }
  }

  @Override
  void refuse() {
    refused = true;
    release();
    if (deferred) {
      peer.refuseSend(sendId);
    }
  }

  /** Grows with what has come, so that a peer cannot claim memory by a header alone. */
  private void makeRoom(long needed) {
    if (needed > held.byteSize()) {
      MemorySegment larger =
          MemorySegment.ofArray(new byte[(int) Math.min(bytes, Math.max(FIRST_ROOM, 2 * needed))]);
      Copy.bytes(held, 0, larger, 0, arrived);
      held = larger;
    }
  }

  private MemorySegment release() {
    MemorySegment early = held;
    held = MemorySegment.NULL;
    peer.messenger.counters.unexpectedBytes -= arrived;
    returnCredit();
    return early;
  }

  private void returnCredit() {
    if (holdsCredit) {
      holdsCredit = false;
      peer.channel.returnCredit(bytes);
    }
  }
}
