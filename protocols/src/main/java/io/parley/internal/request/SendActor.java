package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.channel.Outgoing;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** What the behaviours of eager and of rendezvous sends share. */
abstract sealed class SendActor extends RequestActor permits EagerSendActor, RendezvousSendActor {
  final Send send;

  /** Null unless the envelope goes ahead of the data. */
  @Nullable Outgoing announcement;

  /** The data that is in the channel's queue, or was last. */
  @Nullable Outgoing data;

  SendActor(Send send) {
    super(send);
    this.send = send;
  }

  /** Gives the channel the send's first frames. No actor runs until something comes of that. */
  abstract void submit();

  /** The behaviour that waits for what comes of {@link #submit}. */
  abstract Behavior<RequestEvent> first();

  void onWritten() {
    send.tell(new RequestEvent.Written());
  }

  /** Takes the send out of the channel's queue, if the peer has heard nothing of it. */
  final boolean takeBack() {
    if (!requireNonNull(announcement != null ? announcement : data).takeBack()) {
      return false;
    }
    stopPayload();
    if (exposed != null) {
      exposed.release();
    }
    if (send.rank() == send.group.rank()) {
      messenger.peers.get(send.peer).countOwnMessages(-1);
    }
    return true;
  }

  final void announce(int flags, byte[] segments) {
    Frame frame = send.envelope(FrameKind.ANNOUNCE, send.id).carry(segments);
    frame.flags = flags;
    frame.total = send.bytes;
    announcement = Outgoing.envelope(frame);
    channel.submit(announcement);
  }

  final void submitData(Outgoing outgoing) {
    data = outgoing;
    channel.submit(outgoing);
  }

  /** Asks the receiver to drop the announcement, which it does unless that is matched. */
  final Behavior<RequestEvent> askBack() {
    channel.submit(Outgoing.envelope(new Frame(FrameKind.WITHDRAW, 0, send.id)));
    return Behaviors.same();
  }

  @Override
  final void stopPayload() {
    if (data != null) {
      data.drop();
    }
  }

  final Behavior<RequestEvent> behavior(
      Function<RequestEvent.ForSend, Behavior<RequestEvent>> handler) {
    return messenger.supervisor.behavior(event -> handler.apply((RequestEvent.ForSend) event));
  }
}
