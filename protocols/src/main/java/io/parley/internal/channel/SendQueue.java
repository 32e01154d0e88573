package io.parley.internal.channel;

import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import java.util.ArrayDeque;
import java.util.List;

/**
 * What waits to be written to one link. Between frames, control passes envelopes, and envelopes
 * pass streams. Streams take turns, a frame each, so that a short one is not kept behind a long
 * one. Deferred data joins the envelopes as credit returns.
 */
final class SendQueue {
  /** Bounds one flush, so that a long stream does not keep this side from reading. */
  private static final int FRAMES_PER_FLUSH = 8;

  private static final int FIRST_PURGE_SIZE = 64;

  private final Channel channel;
  private final ArrayDeque<Outgoing> control = new ArrayDeque<>();
  private final ArrayDeque<Outgoing> envelopes = new ArrayDeque<>();
  private final ArrayDeque<Outgoing> deferred = new ArrayDeque<>();
  private final ArrayDeque<Outgoing> streams = new ArrayDeque<>();

  /** The entries in all lanes but that of deferred data. */
  private int ready;

  private int purgeSize = FIRST_PURGE_SIZE;

  SendQueue(Channel channel) {
    this.channel = channel;
  }

  boolean hasFramesToWrite() {
    return ready > 0 || canResume();
  }

  void add(Outgoing outgoing) {
    switch (outgoing.lane) {
      case CONTROL -> control.add(outgoing);
      case ENVELOPES -> envelopes.add(outgoing);
      case STREAMS -> streams.add(outgoing);
      case DEFERRED -> defer(outgoing);
    }
    ready += outgoing.lane == Outgoing.Lane.DEFERRED ? 0 : 1;
  }

  void dropDeferred() {
    deferred.clear();
  }

  void clear() {
    List.of(control, envelopes, deferred, streams).forEach(ArrayDeque::clear);
    ready = 0;
  }

  /** Returns whether nothing is left but deferred data, which later frames may pass. */
  boolean flush(Link link) throws LinkException {
    for (int frames = 0; frames < FRAMES_PER_FLUSH; ) {
      if (envelopes.isEmpty() && canResume()) {
        Outgoing resumed = deferred.remove();
        envelopes.add(resumed.isDone() ? resumed : resumed.pay(channel.credit));
        ready++;
      } else if (ready == 0) {
        break;
      }
      ArrayDeque<Outgoing> lane =
          !control.isEmpty() ? control : !envelopes.isEmpty() ? envelopes : streams;
      Outgoing next = lane.element();
      if (next.isGoodbye() && ready > 1) {
        streams.add(streams.remove());
        continue;
      }
      if (!next.isDone()) {
        frames++;
        if (!write(next, link)) {
          break;
        }
      }
      if (next.isDone()) {
        lane.remove();
        ready--;
      } else if (lane == streams) {
        streams.add(streams.remove());
      }
    }
    return ready == 0;
  }

  private boolean canResume() {
    Outgoing oldest = deferred.peek();
    return oldest != null && (oldest.isDone() || oldest.isCoveredBy(channel.credit));
  }

  /** Entries that were demanded or cancelled would pile up behind one that never gets credit. */
  private void defer(Outgoing outgoing) {
    deferred.add(outgoing);
    if (deferred.size() >= purgeSize) {
      deferred.removeIf(Outgoing::isDone);
      purgeSize = Math.max(FIRST_PURGE_SIZE, 2 * deferred.size());
    }
  }

  /** Returns false under back-pressure. */
  private boolean write(Outgoing outgoing, Link link) throws LinkException {
    try {
      if (!channel.write(link, outgoing.nextFrame(channel, link))) {
        return false;
      }
    } catch (IllegalStateException _) {
      Frame abort = outgoing.abortFrame(Layout.CLOSED_ARENA);
      if (abort != null) {
        add(Outgoing.control(abort));
      }
      outgoing.drop();
      requireNonNull(outgoing.sender).onUnreadable();
      return true;
    }
    channel.channels.activity++;
    outgoing.advance();
    return true;
  }
}
