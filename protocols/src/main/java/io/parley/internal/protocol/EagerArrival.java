package io.parley.internal.protocol;

import io.parley.internal.layout.Copy;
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
  private boolean holdsCredit;
  private @Nullable Receive receive;
  private @Nullable String problem;
  private boolean refused;

  EagerArrival(Channel channel, Header envelope, long bytes) {
    super(channel, envelope, bytes);
    this.deferred = envelope.kind == FrameKind.ANNOUNCE;
    this.sendId = deferred ? envelope.origin : 0;
    this.holdsCredit = !deferred;
  }

  boolean isWhole() {
    return arrived == bytes && !deferred;
  }

  boolean continuesWith(long position, long length) {
    return position == arrived && length <= bytes - arrived;
  }

  /** The data of a deferred message begins. Demanded data has a receive, and so needs no credit. */
  void resume(boolean demanded) throws MalformedFrameException {
    if (demanded && receive == null) {
      throw new MalformedFrameException("data that nobody demanded had no credit");
    } else if (!demanded) {
      channel.credit.peerSpends(bytes);
      holdsCredit = true;
    }
    deferred = false;
    if (receive != null || refused) {
      returnCredit();
    } else if (place != null && !channel.messenger.contexts.keeps(this)) {
      channel.messenger.matcher.refuseIfQueued(this);
    }
  }

  void append(MemorySegment from, long offset, long length) {
    Counters counters = channel.messenger.counters;
    if (receive != null && length == bytes) {
      receive.takeWhole(from, offset);
    } else if (receive != null) {
      counters.eagerBytes += length == 0 ? 0 : receive.takePiece(from, offset, length);
    } else if (!refused) {
      makeRoom(arrived + length);
      Copy.bytes(from, offset, held, arrived, length);
      counters.unexpectedBytes += length;
    }
    arrived += length;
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
  void demand() {
    if (deferred) {
      channel.submitControl(Channel.frame(FrameKind.DEMAND, sendId, 0));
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
    } else if (channel.departure != null) {
      matched.finish(matched.group.failureOf(channel.departure));
    } else {
      receive = matched;
      channel.messenger.slots.add(matched);
      matched.expectStream(0, bytes);
      if (deferred) {
        channel.demandSoon(this);
      } else {
        channel.messenger.counters.eagerBytes += matched.takePiece(early, 0, arrived);
      }
    }
  }

  @Override
  void refuse() {
    refused = true;
    release();
    if (deferred) {
      channel.inbox.forget(sendId);
      channel.refuseSend(sendId);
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
    channel.messenger.counters.unexpectedBytes -= arrived;
    returnCredit();
    return early;
  }

  private void returnCredit() {
    if (holdsCredit) {
      holdsCredit = false;
      channel.returnCredit(bytes);
    }
  }
}
