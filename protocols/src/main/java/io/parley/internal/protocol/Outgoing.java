package io.parley.internal.protocol;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An entry of a send queue: one frame, or a range of a send's data that is cut into frames. */
final class Outgoing {
  /** A stream's last frame cannot be padded, so if that costs a copy it had better be short. */
  private static final int TAIL_BYTES = 1024;

  /** Copying this much costs more than a further frame. */
  private static final int WORTH_A_TAIL_BYTES = 128 * 1024;

  /** At frame boundaries, each lane passes those after it. */
  enum Lane {
    CONTROL,
    ENVELOPES,
    STREAMS
  }

  final Lane lane;

  /** The send whose data this is; null for a single frame. */
  final @Nullable Send owner;

  private final Frame frame;
  private final long end;
  private long position;
  private int written;
  private boolean wroteFrame;
  private boolean abandoned;

  private Outgoing(Lane lane, Frame frame, @Nullable Send owner, long position, long end) {
    this.lane = lane;
    this.frame = frame;
    this.owner = owner;
    this.position = position;
    this.end = end;
  }

  static Outgoing control(Frame frame) {
    return new Outgoing(Lane.CONTROL, frame, null, 0, 0);
  }

  static Outgoing envelope(Frame frame) {
    return new Outgoing(Lane.ENVELOPES, frame, null, 0, 0);
  }

  /** Leaves after everything else. */
  static Outgoing goodbye() {
    return new Outgoing(Lane.STREAMS, new Frame(FrameKind.BYE), null, 0, 0);
  }

  /** The link may have taken the first bytes of a message that is a single frame. */
  static Outgoing eager(Send send, int flags, int alreadyWritten) {
    Frame frame = send.address(new Frame(FrameKind.EAGER), FrameKind.EAGER);
    frame.flags = flags;
    frame.origin = send.announcedId();
    var eager = new Outgoing(Lane.ENVELOPES, frame, send, 0, send.bytes);
    if (alreadyWritten > 0) {
      frame.carry(send.data, 0, (int) send.bytes);
      eager.written = alreadyWritten;
    }
    return eager;
  }

  static Outgoing stream(Send send, long receiveId, long from, long to) {
    return new Outgoing(Lane.STREAMS, Channel.frame(FrameKind.DATA, receiveId, 0), send, from, to);
  }

  /** For an eager message of which nothing has left. */
  boolean holdsCredit() {
    return (frame.flags & Header.DEMANDED) == 0;
  }

  boolean hasStarted() {
    return wroteFrame || isMidFrame();
  }

  boolean isMidFrame() {
    return written > 0;
  }

  boolean isDone() {
    return !isMidFrame() && (abandoned || (wroteFrame && position == end));
  }

  /** Sends no further frame, and lets go of the owner's memory. */
  void abandon() {
    if (isMidFrame() && !abandoned) {
      try {
        frame.detach();
      } catch (IllegalStateException _) {
        // The arena is closed. Unless this pads the frame, the next write fails the channel.
        if (frame.mayBePadded) {
          frame.carry(new byte[frame.payloadBytes()]);
        }
      }
    }
    abandoned = true;
  }

  /** Whether it can be {@link #abandon}ed without its owner's memory. */
  boolean outlivesItsArena() {
    return !isMidFrame() || frame.mayBePadded;
  }

  /** Writes what the link takes of the next frame, and returns how much that was. */
  int writeTo(Link link) throws LinkException {
    if (owner != null && !isMidFrame()) {
      cut(owner, link);
    }
    int taken = link.write(frame, written);
    written += taken;
    if (written == frame.bytes()) {
      written = 0;
      wroteFrame = true;
      if (owner != null) {
        position += frame.payloadBytes();
        if (position == end && !abandoned) {
          owner.tell(new RequestEvent.Written());
        }
      }
    }
    return taken;
  }

  private void cut(Send send, Link link) {
    Layout data = send.data;
    boolean exchanging = lane == Lane.STREAMS && send.messenger.slots.holdsReceives();
    int piece = exchanging ? link.exchangePieceBytes(end) : link.pieceBytes(end);
    int length = (int) Math.min(end - position, piece);
    if (lane == Lane.STREAMS && position + length == end && length >= WORTH_A_TAIL_BYTES) {
      MemorySegment last = data.asSegment(position, length);
      length -= last != null && link.copiesUnlessPadded(last) ? TAIL_BYTES : 0;
    }
    if (lane == Lane.ENVELOPES && wroteFrame) {
      frame.reset(FrameKind.MORE);
    } else if (lane == Lane.ENVELOPES) {
      frame.total = length < end ? end : 0;
    }
    frame.offset = position;
    frame.mayBePadded = lane == Lane.STREAMS && position + length < end;
    frame.carry(data, position, length);
  }
}
