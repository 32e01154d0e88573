package io.parley.internal.protocol;

import io.parley.internal.layout.Copy;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An eager message. It holds its credit, and the bytes so far, until a receive takes over. */
final class EagerArrival extends Arrival {
  private static final long FIRST_ROOM = 64 * 1024;

  private MemorySegment held = MemorySegment.NULL;
  private long arrived;
  private @Nullable Receive receive;
  private @Nullable String problem;
  private boolean refused;

  EagerArrival(Channel channel, Header envelope, long bytes) {
    super(channel, envelope, bytes);
  }

  boolean isWhole() {
    return arrived == bytes;
  }

  boolean continuesWith(long position, long length) {
    return position == arrived && length <= bytes - arrived;
  }

  void append(MemorySegment from, long offset, long length) {
    Counters counters = channel.messenger.counters;
    if (receive != null) {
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
    if (receive != null) {
      receive.tell(new RequestEvent.Failed(Failure.of(why)));
    }
  }

  @Override
  long sendId() {
    return 0;
  }

  @Override
  void deliverTo(Receive matched) {
    MemorySegment early = release();
    if (isWhole()) {
      matched.takeWhole(early, 0);
    } else if (problem != null) {
      matched.finish(Failure.of(problem));
    } else if (channel.departure != null) {
      matched.finish(matched.group.failureOf(channel.departure));
    } else {
      receive = matched;
      channel.messenger.slots.add(matched);
      matched.expectStream(0, bytes);
      channel.messenger.counters.eagerBytes += matched.takePiece(early, 0, arrived);
    }
  }

  @Override
  void refuse() {
    refused = true;
    release();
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
    channel.returnCredit(bytes);
    return early;
  }
}
