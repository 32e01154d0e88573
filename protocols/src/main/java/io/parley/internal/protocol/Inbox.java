package io.parley.internal.protocol;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a channel's frames: checks each, copies its payload, and tells the request concerned. */
final class Inbox implements Link.Reader {
  private final Channel channel;
  private final Messenger messenger;
  private final Header header = new Header();

  /** Announced messages whose senders may still name them, by the id of the send. */
  private final Map<Long, Arrival> announced = new HashMap<>();

  private boolean greeted;

  /** After a goodbye or a malformed frame, nothing more is believed. */
  private boolean ended;

  private boolean saidGoodbye;

  /** Whether the last frame was the end of a receive's data. */
  private boolean filledReceive;

  /** The eager message whose pieces are arriving. */
  private @Nullable EagerArrival unfinished;

  Inbox(Channel channel, Messenger messenger) {
    this.channel = channel;
    this.messenger = messenger;
  }

  boolean hasEnded() {
    return ended;
  }

  boolean saidGoodbye() {
    return saidGoodbye;
  }

  void end() {
    ended = true;
  }

  void forget(long sendId) {
    announced.remove(sendId);
  }

  /** The next receive is likely to be posted soon, and its message would be copied twice. */
  @Override
  public boolean wantsPause() {
    return filledReceive && !messenger.matcher.hasConsumers();
  }

  @Override
  public void onFrame(MemorySegment memory, long offset, int bytes) {
    filledReceive = false;
    if (ended) {
      return;
    }
    try {
      int headerBytes = header.decode(memory, offset, bytes);
      if (header.kind == FrameKind.EAGER && greeted) {
        onEager(memory, offset + headerBytes, bytes - headerBytes);
      } else {
        onOther(memory, offset + headerBytes, bytes - headerBytes);
      }
      if (channel.unreadOwnMessages > 0
          && (header.kind == FrameKind.EAGER
              ? header.origin == 0
              : header.kind == FrameKind.ANNOUNCE)) {
        channel.countOwnMessages(-1);
      }
    } catch (MalformedFrameException malformed) {
      channel.reject(String.valueOf(malformed.getMessage()));
    } catch (RuntimeException | Error bug) {
      // A link would swallow it.
      messenger.crash(bug);
    }
  }

  /** Only streamed data is taken as it comes. A bad frame is judged when it is whole. */
  @Override
  public Link.@Nullable Remainder onFrameStart(
      MemorySegment memory, long offset, int arrivedBytes, int frameBytes) {
    try {
      int headerBytes = header.decode(memory, offset, frameBytes);
      Receive receive =
          header.kind == FrameKind.DATA && greeted && !ended ? target(Receive.class) : null;
      if (receive == null || !receive.expects(header.offset, frameBytes - headerBytes)) {
        return null;
      }
      filledReceive = false;
      var piece = new ArrivingPiece(channel, header.target, frameBytes - headerBytes);
      piece.take(memory, offset + headerBytes, arrivedBytes - headerBytes);
      return piece;
    } catch (MalformedFrameException _) {
      return null;
    } catch (RuntimeException | Error bug) {
      messenger.crash(bug);
      return null;
    }
  }

  private void onEager(MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    long bytes = header.total == 0 ? length : header.total;
    require(unfinished == null && length <= bytes, "begins inside another message, or is too long");
    if (header.origin != 0) {
      onDeferredData(memory, offset, length, bytes);
      return;
    }
    channel.credit.peerSpends(bytes);
    Expectation consumer = messenger.matcher.takeConsumer(header.context, channel.peer, header.tag);
    if (length == bytes && consumer instanceof Receive receive) {
      receive.fit(channel.peer, header.tag, header.type, bytes, 0);
      receive.checkCall(header.call, header.callBytes);
      receive.takeWhole(memory, offset);
      channel.returnCredit(bytes);
      filledReceive = true;
      return;
    }
    var arrival = new EagerArrival(channel, header, bytes);
    if (consumer instanceof Receive) {
      consumer.match(arrival);
      arrival.append(memory, offset, length);
    } else {
      arrival.append(memory, offset, length);
      offer(arrival, consumer);
    }
    unfinished = arrival.isWhole() ? null : arrival;
  }

  private void onDeferredData(MemorySegment memory, long offset, int length, long bytes)
      throws MalformedFrameException {
    EagerArrival arrival;
    switch (announced.remove(header.origin)) {
      case EagerArrival deferred when deferred.bytes == bytes -> {
        arrival = deferred;
        arrival.resume((header.flags & Header.DEMANDED) != 0);
      }
      case null -> {
        // It was refused while its data was on the way.
        channel.credit.peerSpends(bytes);
        arrival = new EagerArrival(channel, header, bytes);
        arrival.refuse();
      }
      default -> throw malformed("does not fit the message that was announced");
    }
    arrival.append(memory, offset, length);
    unfinished = arrival.isWhole() ? null : arrival;
  }

  private void onAnnounce(MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    require(unfinished == null && header.origin != 0, "begins inside a message, or names no send");
    Arrival arrival =
        (header.flags & Header.DEFERRED) != 0
            ? new EagerArrival(channel, header, header.total)
            : new Announcement(channel, header, segments(memory, offset, length, header.total));
    require(announced.put(header.origin, arrival) == null, "names a send twice");
    offer(arrival, messenger.matcher.takeConsumer(header.context, channel.peer, header.tag));
  }

  private void onOther(MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    // A peer that has only answered our goodbye never greeted us.
    require(
        header.kind == FrameKind.BYE || greeted != (header.kind == FrameKind.HELLO),
        "breaks the rule of one greeting, first");
    switch (header.kind) {
      case HELLO -> onHello(memory.asSlice(offset, length));
      case EAGER -> onEager(memory, offset, length);
      case MORE -> onMore(memory, offset, length);
      case DATA -> onData(memory, offset, length);
      case ANNOUNCE -> onAnnounce(memory, offset, length);
      case DEMAND -> tellSend(new RequestEvent.Demanded());
      case ACCEPT -> {
        require(
            header.offset < header.total || (header.offset | header.total) == 0, "has no range");
        RemoteSegments segments = segments(memory, offset, length, header.total - header.offset);
        boolean mayDecline = (header.flags & Header.MAY_DECLINE) != 0;
        tellSend(
            new RequestEvent.Accepted(
                header.origin, header.offset, header.total, mayDecline, segments));
      }
      case FETCHED -> tellSend(new RequestEvent.Fetched(header.origin, header.total));
      case WITHDRAWN -> tellSend(new RequestEvent.Failed(Failure.CANCELLED));
      case DECLINE -> tellReceive(new RequestEvent.Declined());
      case CONFIRM -> tellReceive(new RequestEvent.Confirmed());
      case WITHDRAW -> onWithdraw();
      case ABORT -> onAbort(new String(memory.asSlice(offset, length).toArray(JAVA_BYTE), UTF_8));
      case NOTICE -> {
        require(length <= Link.CONTROL_PAYLOAD_BYTES, "is too long");
        messenger.contexts.deliver(
            channel,
            header.context,
            ByteBuffer.wrap(memory.asSlice(offset, length).toArray(JAVA_BYTE)));
      }
      case CREDIT -> channel.credit.returned(header.total);
      case BYE -> {
        ended = true;
        saidGoodbye = true;
        channel.tell(new ChannelActor.Goodbye());
      }
    }
  }

  private void onHello(MemorySegment addresses) throws MalformedFrameException {
    if (header.tag != Header.WIRE_VERSION) {
      throw new MalformedFrameException("it " + Header.contrastVersion(header.tag));
    }
    greeted = true;
    channel.credit.peerDeclares(header.total);
    channel.routes.learnAddresses(
        addresses.toArray(JAVA_BYTE), backend -> messenger.transport.allows(channel.peer, backend));
  }

  private void onMore(MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    EagerArrival arrival = unfinished;
    if (arrival == null || !arrival.continuesWith(header.offset, length)) {
      throw malformed("does not continue a message");
    }
    arrival.append(memory, offset, length);
    unfinished = arrival.isWhole() ? null : arrival;
    filledReceive = unfinished == null && arrival.place == null;
  }

  private void onData(MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    Receive receive = target(Receive.class);
    if (receive != null) {
      require(receive.expects(header.offset, length), "is not the next piece of its message");
      messenger.counters.streamedBytes += receive.takePiece(memory, offset, length);
      filledReceive = receive.missingBytes() == 0;
    }
  }

  private void onWithdraw() {
    Arrival unmatched = announced.get(header.origin);
    if (unmatched != null && unmatched.place != null) {
      forget(header.origin);
      messenger.matcher.remove(unmatched);
      channel.submitControl(Channel.frame(FrameKind.WITHDRAWN, header.origin, 0));
    }
  }

  private void onAbort(String why) throws MalformedFrameException {
    String problem = "the transfer failed at the other rank: " + why;
    if (header.target == 0 && header.origin != 0) {
      if (announced.get(header.origin) instanceof EagerArrival deferred) {
        forget(header.origin);
        deferred.abort(problem);
      }
      return;
    }
    if (header.target == 0) {
      require(unfinished != null, "has no message to end");
      requireNonNull(unfinished).abort(problem);
      unfinished = null;
      return;
    }
    PeerOperation request = target(PeerOperation.class);
    // A refusal may cross the data of a deferred send, which cannot stop halfway.
    if (request != null && !(request instanceof Send send && send.isEager())) {
      boolean closing = (header.flags & Header.CLOSING) != 0;
      request.tell(
          new RequestEvent.Failed(
              closing
                  ? request.group.failureOf(Departure.left(channel.peer))
                  : Failure.of(problem)));
    }
    if (header.origin != 0) {
      channel.submitAbort(header.origin, 0, why);
    }
  }

  private void offer(Arrival arrival, @Nullable Expectation consumer) {
    if (consumer == null) {
      messenger.matcher.addUnexpected(arrival);
    } else {
      consumer.match(arrival);
    }
  }

  private void tellSend(RequestEvent.ForSend event) throws MalformedFrameException {
    Send send = target(Send.class);
    if (send != null) {
      require(header.total <= send.bytes, "reaches past the end of its message");
      send.tell(event);
    } else if (header.origin != 0) {
      channel.submitAbort(header.origin, 0, "the send had already ended");
    }
  }

  private void tellReceive(RequestEvent.ForReceive event) throws MalformedFrameException {
    Receive receive = target(Receive.class);
    if (receive != null) {
      receive.tell(event);
    }
  }

  /** Null if the frame is stale. */
  private <T extends PeerOperation> @Nullable T target(Class<T> kind)
      throws MalformedFrameException {
    PeerOperation request = messenger.slots.find(header.target, channel.peer);
    require(request == null || kind.isInstance(request), "names the wrong kind of request");
    return kind.cast(request);
  }

  private static @Nullable RemoteSegments segments(
      MemorySegment memory, long offset, int length, long bytes) throws MalformedFrameException {
    return length == 0 ? null : RemoteSegments.decode(memory.asSlice(offset, length), bytes);
  }

  private void require(boolean valid, String otherwise) throws MalformedFrameException {
    if (!valid) {
      throw malformed(otherwise);
    }
  }

  private MalformedFrameException malformed(String problem) {
    return new MalformedFrameException("a " + header.kind + " frame " + problem);
  }
}
