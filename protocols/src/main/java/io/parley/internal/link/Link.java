package io.parley.internal.link;

import io.parley.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An ordered, bounded, two-way path for frames between two endpoints. No method blocks. One thread
 * at a time uses each end.
 */
public interface Link extends AutoCloseable {
  /** Every link carries a frame with this much payload, whatever size it prefers for data. */
  int CONTROL_PAYLOAD_BYTES = 1024;

  int SMALLEST_PIECE_BYTES = 8 * 1024;

  /** Takes frames as they are read. */
  @FunctionalInterface
  interface Reader {
    /** The memory is valid during this call alone. Never throws. */
    void onFrame(MemorySegment memory, long offset, int bytes);

    /**
     * Offers a frame of which only the start has come, with all of its header. Never throws.
     *
     * @return what takes the rest as it comes, or null to have the frame whole
     */
    default @Nullable Remainder onFrameStart(
        MemorySegment memory, long offset, int arrivedBytes, int frameBytes) {
      return null;
    }

    /** A hint, asked after a frame: the next is better left for another read. */
    default boolean wantsPause() {
      return false;
    }
  }

  /** Takes what is missing of a frame, in order. No method throws. */
  interface Remainder {
    int missingBytes();

    /** Native memory that the link may fill with the next bytes during this read, if any. */
    @Nullable MemorySegment place();

    /** The link has filled the start of the {@link #place}. */
    void placed(int bytes);

    /** Copies the next bytes. */
    void take(MemorySegment memory, long offset, int bytes);
  }

  /**
   * Advances the connect. Frames can be read before it has finished, but not written.
   *
   * @return whether it has finished
   */
  boolean finishConnect() throws LinkException;

  /** The most data that a frame carries. */
  int maxPayloadBytes();

  /**
   * The size at which a message is cut into frames. Even a middling one goes in about eight, so
   * that the two sides copy at the same time.
   */
  default int pieceBytes(long messageBytes) {
    return (int)
        Math.min(
            maxPayloadBytes(),
            Math.max(SMALLEST_PIECE_BYTES, (messageBytes / 8) & -SMALLEST_PIECE_BYTES));
  }

  /** As {@link #pieceBytes}, while the two sides have no core to spare for copying at once. */
  default int busyPieceBytes(long messageBytes) {
    return pieceBytes(messageBytes);
  }

  /**
   * Takes a whole frame, or under back-pressure none of it. The payload's memory is free once this
   * returns.
   *
   * @throws IllegalStateException if the payload's arena was closed. The frame is then not sent,
   *     except that one which {@link Frame#isProvisional} may be, with zeros for what was lost.
   */
  boolean write(Frame frame) throws LinkException;

  /** Whether it has taken bytes that leave only at a {@link #push}. */
  default boolean holdsBytes() {
    return false;
  }

  /** Sends on what it has collected, as far as it can. A failure shows in a later call. */
  default void push() {}

  /**
   * Passes on a bounded number of frames.
   *
   * @return how many ended
   */
  int read(Reader reader) throws LinkException;

  /** Releases this end. The peer can still read what was written. */
  @Override
  void close();
}
