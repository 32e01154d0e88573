package io.parley.internal.request;

import io.parley.internal.channel.Channel;
import io.parley.internal.link.Departure;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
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

  /** No receive will come for a message that it announced. */
  void refuseSend(long sendId) {
    inbox.forget(sendId);
    var refusal = new Frame(FrameKind.ABORT, sendId, 0);
    refusal.flags = Header.CLOSING;
    channel.sendControl(refusal);
  }
}
