package io.parley.internal.protocol;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A channel's send queue. A partly written frame goes first, whatever its lane. */
final class Outbox {
  /** Bounds one flush, so that a long stream does not keep this side from reading. */
  private static final int FRAMES_PER_FLUSH = 8;

  private final Channel channel;
  private final ArrayDeque<Outgoing> control = new ArrayDeque<>();
  private final ArrayDeque<Outgoing> envelopes = new ArrayDeque<>();
  private final ArrayDeque<Outgoing> streams = new ArrayDeque<>();
  private @Nullable Outgoing midFrame;
  private int size;

  Outbox(Channel channel) {
    this.channel = channel;
  }

  boolean isEmpty() {
    return size == 0;
  }

  void add(Outgoing outgoing) {
    laneOf(outgoing).add(outgoing);
    size++;
    if (outgoing.isMidFrame()) {
      midFrame = outgoing;
    }
  }

  /** Drops everything but the rest of a partly written frame. */
  void dropUnstarted() {
    Outgoing kept = midFrame;
    clear();
    if (kept != null) {
      kept.abandon();
      add(kept);
    }
  }

  void clear() {
    control.clear();
    envelopes.clear();
    streams.clear();
    midFrame = null;
    size = 0;
  }

  void flush(Link link) throws LinkException {
    for (int frames = 0; size > 0 && frames < FRAMES_PER_FLUSH; ) {
      Outgoing next = next();
      if (!next.isDone()) {
        frames++;
        boolean whole = write(next, link);
        midFrame = next.isMidFrame() ? next : null;
        if (!whole) {
          return;
        }
      }
      if (next.isDone()) {
        laneOf(next).remove();
        size--;
      }
    }
  }

  /** Returns whether the link may take more. */
  private boolean write(Outgoing outgoing, Link link) throws LinkException {
    try {
      if (outgoing.writeTo(link) == 0) {
        return false;
      }
      channel.messenger.noteActivity();
      channel.framesWritten += outgoing.isMidFrame() ? 0 : 1;
      return !outgoing.isMidFrame();
    } catch (IllegalStateException closedArena) {
      Send owner = outgoing.owner;
      if (owner == null || !outgoing.outlivesItsArena()) {
        throw new LinkException("a frame could not be finished", closedArena);
      }
      if (outgoing.lane == Outgoing.Lane.ENVELOPES) {
        long announced = outgoing.hasStarted() ? 0 : owner.announcedId();
        if (outgoing.hasStarted() || announced != 0) {
          add(Outgoing.control(Channel.abortFrame(0, announced, Layout.CLOSED_ARENA)));
        }
        if (!outgoing.hasStarted() && outgoing.holdsCredit()) {
          channel.credit.refund(owner.bytes);
        }
      }
      outgoing.abandon();
      owner.tell(new RequestEvent.Faulted(Layout.CLOSED_ARENA));
      return true;
    }
  }

  private Outgoing next() {
    if (midFrame != null) {
      return midFrame;
    }
    return (!control.isEmpty() ? control : !envelopes.isEmpty() ? envelopes : streams).element();
  }

  private ArrayDeque<Outgoing> laneOf(Outgoing outgoing) {
    return switch (outgoing.lane) {
      case CONTROL -> control;
      case ENVELOPES -> envelopes;
      case STREAMS -> streams;
    };
  }
}
