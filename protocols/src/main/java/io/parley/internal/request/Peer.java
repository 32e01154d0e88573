package io.parley.internal.request;

import io.parley.internal.channel.Channel;
import io.parley.internal.channel.Outgoing;
import io.parley.internal.link.Departure;
import io.parley.internal.link.FasterWay;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an endpoint's requests keep for one peer. */
final class Peer {
  final Messenger messenger;
  final int id;
  final Inbox inbox;
  final Channel channel;

  /** Set once, when the peer is gone. */
  @Nullable Departure departure;

  /** Of the endpoint itself: messages that are on their way, and could meet a wildcard. */
  int unreadOwnMessages;

  /** The bytes of its notices that wait for their contexts to open. */
  long earlyNoticeBytes;

  /** By the power of two of a message's size. Each is made at first use. */
  private final Map<Integer, FasterWay> splitOrStream = new HashMap<>();

  Peer(Messenger messenger, int id) {
    this.messenger = messenger;
    this.id = id;
    this.inbox = new Inbox(this);
    this.channel = new Channel(messenger.channels, id, inbox);
  }

  void countOwnMessages(int change) {
    boolean hadNone = unreadOwnMessages == 0;
    unreadOwnMessages += change;
    if (hadNone != (unreadOwnMessages == 0) && messenger.peers.haveDepartures()) {
      messenger.matcher.recheckAll();
    }
  }

  /**
   * Learns whether its messages of about this size come faster split, or else streamed. Between
   * cores that share no cache, a stream wins for data that was just written.
   */
  FasterWay splitOrStream(long bytes) {
    return splitOrStream.computeIfAbsent(
        Long.numberOfLeadingZeros(bytes), _ -> new FasterWay(1.1, 1));
  }

  /** No receive will come for a message that it announced. */
  void refuseSend(long sendId) {
    inbox.forget(sendId);
    var refusal = new Frame(FrameKind.ABORT, sendId, 0);
    refusal.flags = Header.CLOSING;
    // Not as control, which would pass a notice that says why, such as that of an abort.
    channel.submit(Outgoing.envelope(refusal));
  }
}
