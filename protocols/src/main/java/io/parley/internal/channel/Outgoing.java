package io.parley.internal.channel;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import org.jspecify.annotations.Nullable;

/** An entry of a send queue: one frame, or a range of a message's data that is cut into frames. */
public final class Outgoing {
  /** The request whose data an entry holds. */
  public interface Sender {
    Layout data();

    /** Whether its endpoint is receiving a long message too. */
    boolean isExchanging();

    /** The last byte is in the link. */
    void onWritten();

    /** The data's arena was closed, and the entry is dropped. */
    void onUnreadable();
  }

  enum Lane {
    CONTROL,
    ENVELOPES,
    /** Data that joins the envelopes once it has credit. */
    DEFERRED,
    STREAMS
  }

  final Lane lane;
  final Frame frame;

  /** Null for a single frame. */
  final @Nullable Sender sender;

  private final long end;
  private long position;
  private boolean begun;
  private boolean dropped;

  /** Where its credit goes back to if it never leaves. */
  private @Nullable Credit paidFrom;

  private Outgoing(Lane lane, Frame frame, @Nullable Sender sender, long position, long end) {
    this.lane = lane;
    this.frame = frame;
    this.sender = sender;
    this.position = position;
    this.end = end;
  }

  static Outgoing control(Frame frame) {
    return new Outgoing(Lane.CONTROL, frame, null, 0, 0);
  }

  /** Leaves after everything else. */
  static Outgoing goodbye() {
    return new Outgoing(Lane.STREAMS, new Frame(FrameKind.BYE), null, 0, 0);
  }

  /** A frame that keeps its place among the messages. */
  public static Outgoing envelope(Frame frame) {
    return new Outgoing(Lane.ENVELOPES, frame, null, 0, 0);
  }

  /** An eager message. Unless it was demanded, call {@link #pay} too. */
  public static Outgoing eager(Frame envelope, Sender sender) {
    return new Outgoing(Lane.ENVELOPES, envelope, sender, 0, sender.data().bytes());
  }

  /** The data of an eager message that has no credit yet. */
  public static Outgoing deferred(Frame envelope, Sender sender) {
    return new Outgoing(Lane.DEFERRED, envelope, sender, 0, sender.data().bytes());
  }

  public static Outgoing stream(long receiveId, Sender sender, long from, long to) {
    return new Outgoing(Lane.STREAMS, new Frame(FrameKind.DATA, receiveId, 0), sender, from, to);
  }

  public Outgoing pay(Credit credit) {
    credit.spend(end);
    paidFrom = credit;
    return this;
  }

  /** Drops it if none of it has left, and returns whether that is so. */
  public boolean takeBack() {
    if (!begun) {
      drop();
    }
    return !begun;
  }

  /** Sends no further frame, so its sender's memory is free. */
  public void drop() {
    if (!begun && !dropped && paidFrom != null) {
      paidFrom.refund(end);
    }
    dropped = true;
  }

  boolean isCoveredBy(Credit credit) {
    return credit.covers(end);
  }

  boolean isGoodbye() {
    return frame.kind == FrameKind.BYE;
  }

  boolean isDone() {
    return dropped || (begun && position == end);
  }

  /** What tells the peer that the rest will not come, if the peer has heard of this message. */
  @Nullable Frame abortFrame(String why) {
    // A stream's receive is told by the send's actor, which knows it.
    return lane != Lane.STREAMS && (begun || frame.origin != 0)
        ? Frame.abort(0, begun ? 0 : frame.origin, why)
        : null;
  }

  /** Cuts the next frame to the link's taste. */
  Frame nextFrame(Channel channel, Link link) {
    if (sender == null) {
      return frame;
    }
    boolean streamed = lane == Lane.STREAMS;
    int piece = channel.pieceBytes(link, end, streamed && sender.isExchanging());
    int length = (int) Math.min(end - position, piece);
    if (!streamed && begun) {
      frame.reset(FrameKind.MORE);
    } else if (!streamed) {
      frame.total = length < end ? end : 0;
    }
    frame.offset = position;
    return frame.carry(sender.data(), position, length);
  }

  /** The link has taken the frame. */
  void advance() {
    begun = true;
    if (sender != null) {
      position += frame.payloadBytes();
      if (position == end) {
        sender.onWritten();
      }
    }
  }
}
