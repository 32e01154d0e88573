package io.parley.internal.request;

import io.parley.internal.link.Link;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a data frame that is passed to its receive as it comes. If the receive ends
 * between two reads, it takes nothing more, and the rest is dropped.
 */
final class ArrivingPiece implements Link.Remainder {
  private final Receive receive;
  private int missingBytes;

  ArrivingPiece(Receive receive, int bytes) {
    this.receive = receive;
    this.missingBytes = bytes;
  }

  @Override
  public int missingBytes() {
    return missingBytes;
  }

  @Override
  public @Nullable MemorySegment place() {
    return receive.placeOfPiece(missingBytes);
  }

  @Override
  public void placed(int bytes) {
    receive.advanceStream(bytes);
    count(bytes, bytes);
  }

  @Override
  public void take(MemorySegment memory, long offset, int bytes) {
    count(bytes, receive.takePiece(memory, offset, bytes));
  }

  private void count(int bytes, long kept) {
    missingBytes -= bytes;
    receive.messenger.counters.streamedBytes += kept;
    if (bytes > 0) {
      receive.messenger.noteActivity();
    }
  }
}
