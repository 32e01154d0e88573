package io.parley.internal.protocol;

import io.parley.internal.link.Link;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a data frame that is passed to its receive as it comes. The receive may end
 * between two reads, and the rest is then dropped.
 */
final class ArrivingPiece implements Link.Remainder {
  private final Channel channel;
  private final Messenger messenger;
  private final long receiveId;
  private int missingBytes;

  ArrivingPiece(Channel channel, long receiveId, int bytes) {
    this.channel = channel;
    this.messenger = channel.messenger;
    this.receiveId = receiveId;
    this.missingBytes = bytes;
  }

  @Override
  public int missingBytes() {
    return missingBytes;
  }

  @Override
  public @Nullable MemorySegment place() {
    Receive receive = receive();
    return receive == null ? null : receive.placeOfPiece(missingBytes);
  }

  @Override
  public void placed(int bytes) {
    Receive receive = count(bytes);
    try {
      if (receive != null) {
        receive.advanceStream(bytes);
        messenger.counters.streamedBytes += bytes;
      }
    } catch (RuntimeException | Error bug) {
      messenger.crash(bug);
    }
  }

  @Override
  public void take(MemorySegment memory, long offset, int bytes) {
    Receive receive = count(bytes);
    try {
      if (receive != null) {
        messenger.counters.streamedBytes += receive.takePiece(memory, offset, bytes);
      }
    } catch (RuntimeException | Error bug) {
      messenger.crash(bug);
    }
  }

  /** Returns the receive, if there is anything to tell it. */
  private @Nullable Receive count(int bytes) {
    if (bytes == 0) {
      return null;
    }
    missingBytes -= bytes;
    messenger.noteActivity();
    return receive();
  }

  private @Nullable Receive receive() {
    return messenger.slots.find(receiveId, channel.peer) instanceof Receive open ? open : null;
  }
}
