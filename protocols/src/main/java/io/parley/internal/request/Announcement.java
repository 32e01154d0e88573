package io.parley.internal.request;

import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.wire.Header;
import org.jspecify.annotations.Nullable;

/** A message whose bytes are still with its sender. */
final class Announcement extends Arrival {
  private final long sendId;

  /** Where to get the bytes, if the sender could register them. */
  final @Nullable RemoteSegments segments;

  Announcement(Peer peer, Header header, @Nullable RemoteSegments segments) {
    super(peer, header, header.total);
    this.sendId = header.origin;
    this.segments = segments;
  }

  @Override
  long sendId() {
    return sendId;
  }

  @Override
  boolean isWithItsSender() {
    return true;
  }

  @Override
  void deliverTo(Receive receive) {
    peer.inbox.forget(sendId);
    if (peer.departure == null) {
      peer.messenger.inTransfer.add(receive);
      receive.tell(new RequestEvent.Announced(this));
    } else {
      receive.finish(receive.group.failureOf(peer.departure));
    }
  }

  @Override
  void refuse() {
    peer.refuseSend(sendId);
  }
}
