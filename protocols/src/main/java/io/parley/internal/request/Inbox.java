package io.parley.internal.request;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.channel.Channel;
import io.parley.internal.group.Failure;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes one peer's frames: checks each, copies its payload, and tells the request concerned. */
final class Inbox implements Channel.Listener {
  private final Peer peer;
  private final Messenger messenger;

  /** Announced messages whose senders may still name them, by the id of the send. */
  private final Map<Long, Arrival> announced = new HashMap<>();

  /** The eager message whose pieces are arriving. */
  private @Nullable EagerArrival unfinished;

  /** Whether the last frame was the last that some receive needed. */
  private boolean filledReceive;

  Inbox(Peer peer) {
    this.peer = peer;
    this.messenger = peer.messenger;
  }

  void forget(long sendId) {
    announced.remove(sendId);
  }

  @Override
  public void onConnect() {
    messenger.observer.connected(peer.id);
  }

  @Override
  public void onDeparture(Departure departure) {
    messenger.peers.failAllWith(peer, departure);
  }

  /** The next receive is likely to be posted soon, and its message would be copied twice. */
  @Override
  public boolean wantsPause() {
    boolean pause = filledReceive && !messenger.matcher.hasConsumers();
    filledReceive = false;
    return pause;
  }

  @Override
  public void onFrame(Header header, MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    if (header.kind == FrameKind.EAGER && header.origin == 0) {
      onEager(header, memory, offset, length);
    } else {
      onOther(header, memory, offset, length);
    }
  }

  /** Only streamed data is taken as it comes. */
  @Override
  public Link.@Nullable Remainder onFrameStart(Header header, int length)
      throws MalformedFrameException {
    Receive receive = header.kind == FrameKind.DATA ? target(header, Receive.class) : null;
    return receive != null && receive.expects(header.offset, length)
        ? new ArrivingPiece(receive, length)
        : null;
  }

  private void onEager(Header header, MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    long bytes = sizeOf(header, length);
    peer.channel.credit.peerSpends(bytes);
    Expectation consumer = messenger.matcher.takeConsumer(header.context, peer.id, header.tag);
    if (length == bytes && consumer instanceof Receive receive) {
      receive.fit(peer.id, header.tag, header.type, bytes, 0);
      receive.checkCall(header.call, header.callBytes(bytes));
      receive.takeWhole(memory, offset);
      peer.channel.returnCredit(bytes);
      filledReceive = true;
    } else {
      var arrival = new EagerArrival(peer, header, bytes);
      offer(arrival, consumer);
      append(arrival, memory, offset, length);
    }
    noteEnvelope();
  }

  private void onOther(Header header, MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    switch (header.kind) {
      case EAGER -> append(resume(header, sizeOf(header, length)), memory, offset, length);
      case MORE -> {
        EagerArrival arrival = unfinished;
        require(
            header,
            arrival != null && arrival.continuesWith(header.offset, length),
            "does not continue a message");
        append(requireNonNull(arrival), memory, offset, length);
        filledReceive = unfinished == null && arrival.place == null;
      }
      case ANNOUNCE -> onAnnounce(header, memory.asSlice(offset, length));
      case ACCEPT -> onAccept(header, memory.asSlice(offset, length));
      case DATA -> onData(header, memory, offset, length);
      case DEMAND -> tellSend(header, new RequestEvent.Demanded());
      case FETCHED -> tellSend(header, new RequestEvent.Fetched(header.origin, header.total));
      case WITHDRAWN -> tellSend(header, new RequestEvent.Refused(Failure.CANCELLED));
      case DECLINE -> tellReceive(header, new RequestEvent.Declined());
      case CONFIRM -> {
        tellReceive(header, new RequestEvent.Confirmed());
        filledReceive = true;
      }
      case WITHDRAW -> onWithdraw(header.origin);
      case ABORT -> onAbort(header, new String(bytesOf(memory, offset, length), UTF_8));
      case NOTICE -> {
        require(header, length <= Link.CONTROL_PAYLOAD_BYTES, "is too long");
        messenger.contexts.deliver(
            peer, header.context, ByteBuffer.wrap(bytesOf(memory, offset, length)));
      }
      case HELLO, CREDIT, BYE -> throw new IllegalStateException("the channel keeps these");
    }
  }

  /** The size of the eager message that this frame begins. */
  private long sizeOf(Header header, int length) throws MalformedFrameException {
    long bytes = header.total == 0 ? length : header.total;
    require(
        header,
        unfinished == null && length <= bytes,
        "begins inside another message, or is too long");
    return bytes;
  }

  /** The deferred message whose data this frame begins. */
  private EagerArrival resume(Header header, long bytes) throws MalformedFrameException {
    switch (announced.remove(header.origin)) {
      case EagerArrival deferred when deferred.bytes == bytes -> {
        deferred.resume((header.flags & Header.DEMANDED) != 0);
        return deferred;
      }
      case null -> {
        // It was refused while its data was on the way.
        peer.channel.credit.peerSpends(bytes);
        var unwanted = new EagerArrival(peer, header, bytes);
        unwanted.refuse();
        return unwanted;
      }
      default -> throw malformed(header, "does not fit the message that was announced");
    }
  }

  private void append(EagerArrival arrival, MemorySegment memory, long offset, int length) {
    arrival.append(memory, offset, length);
    unfinished = arrival.isWhole() ? null : arrival;
  }

  private void onAnnounce(Header header, MemorySegment payload) throws MalformedFrameException {
    Arrival arrival =
        (header.flags & Header.DEFERRED) != 0
            ? new EagerArrival(peer, header, header.total)
            : new Announcement(peer, header, segments(payload, header.total));
    require(
        header,
        unfinished == null && header.origin != 0 && announced.put(header.origin, arrival) == null,
        "begins inside a message, or names no new send");
    offer(arrival, messenger.matcher.takeConsumer(header.context, peer.id, header.tag));
    noteEnvelope();
  }

  private void onAccept(Header header, MemorySegment payload) throws MalformedFrameException {
    long from = header.offset;
    long to = header.total;
    require(header, from < to || (from | to) == 0, "has no range");
    boolean mayDecline = (header.flags & Header.MAY_DECLINE) != 0;
    tellSend(
        header,
        new RequestEvent.Accepted(
            header.origin, from, to, mayDecline, segments(payload, to - from)));
  }

  private void onData(Header header, MemorySegment memory, long offset, int length)
      throws MalformedFrameException {
    Receive receive = target(header, Receive.class);
    if (receive != null) {
      require(
          header, receive.expects(header.offset, length), "is not the next piece of its message");
      messenger.counters.streamedBytes += receive.takePiece(memory, offset, length);
    }
  }

  private void onWithdraw(long sendId) {
    Arrival unmatched = announced.get(sendId);
    if (unmatched != null && unmatched.place != null) {
      forget(sendId);
      messenger.matcher.remove(unmatched);
      peer.channel.sendControl(new Frame(FrameKind.WITHDRAWN, sendId, 0));
    }
  }

  private void onAbort(Header header, String why) throws MalformedFrameException {
    String problem = "the transfer failed at the other rank: " + why;
    if ((header.flags & Header.CLOSING) != 0) {
      Send send = target(header, Send.class);
      if (send != null) {
        send.tell(new RequestEvent.Refused(send.group.failureOf(Departure.left(peer.id))));
      }
    } else if (header.target != 0) {
      PeerOperation request = target(header, PeerOperation.class);
      if (request != null) {
        request.tell(new RequestEvent.Failed(Failure.of(problem)));
      }
      if (header.origin != 0) {
        peer.channel.sendControl(Frame.abort(header.origin, 0, why));
      }
    } else if (header.origin == 0) {
      require(header, unfinished != null, "has no message to end");
      requireNonNull(unfinished).abort(problem);
      unfinished = null;
    } else if (announced.get(header.origin) instanceof EagerArrival deferred) {
      forget(header.origin);
      deferred.abort(problem);
    }
  }

  private void offer(Arrival arrival, @Nullable Expectation consumer) {
    if (consumer == null) {
      messenger.matcher.addUnexpected(arrival);
    } else {
      consumer.match(arrival);
    }
  }

  private void noteEnvelope() {
    if (peer.unreadOwnMessages > 0) {
      peer.countOwnMessages(-1);
    }
  }

  private void tellSend(Header header, RequestEvent.ForSend event) throws MalformedFrameException {
    Send send = target(header, Send.class);
    if (send != null) {
      require(header, header.total <= send.bytes, "reaches past the end of its message");
      send.tell(event);
    } else if (header.origin != 0) {
      peer.channel.sendControl(Frame.abort(header.origin, 0, "the send had already ended"));
    }
  }

  private void tellReceive(Header header, RequestEvent.ForReceive event)
      throws MalformedFrameException {
    Receive receive = target(header, Receive.class);
    if (receive != null) {
      receive.tell(event);
    }
  }

  /** Null if the frame is stale. */
  private <T extends PeerOperation> @Nullable T target(Header header, Class<T> kind)
      throws MalformedFrameException {
    PeerOperation request = messenger.inTransfer.find(header.target, peer.id);
    require(header, request == null || kind.isInstance(request), "names the wrong kind of request");
    return kind.cast(request);
  }

  private static byte[] bytesOf(MemorySegment memory, long offset, int length) {
    return memory.asSlice(offset, length).toArray(JAVA_BYTE);
  }

  private static @Nullable RemoteSegments segments(MemorySegment payload, long bytes)
      throws MalformedFrameException {
    return payload.byteSize() == 0 ? null : RemoteSegments.decode(payload, bytes);
  }

  private static void require(Header header, boolean valid, String otherwise)
      throws MalformedFrameException {
    if (!valid) {
      throw malformed(header, otherwise);
    }
  }

  private static MalformedFrameException malformed(Header header, String problem) {
    return new MalformedFrameException("a " + header.kind + " frame " + problem);
  }
}
