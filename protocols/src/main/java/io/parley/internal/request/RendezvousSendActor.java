package io.parley.internal.request;

import io.parley.internal.channel.Outgoing;
import io.parley.internal.layout.Layout;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.remote.Walk;
import io.parley.internal.request.RequestEvent.Accepted;
import io.parley.internal.request.RequestEvent.Demanded;
import io.parley.internal.request.RequestEvent.Failed;
import io.parley.internal.request.RequestEvent.Faulted;
import io.parley.internal.request.RequestEvent.Fetched;
import io.parley.internal.request.RequestEvent.Moved;
import io.parley.internal.request.RequestEvent.Refused;
import io.parley.internal.request.RequestEvent.Withdraw;
import io.parley.internal.request.RequestEvent.Written;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The behaviours of a send that waits for its receive: announced, moving its share (by put or
 * stream), awaiting the receiver's get, done.
 */
final class RendezvousSendActor extends SendActor {
  RendezvousSendActor(Send send) {
    super(send);
  }

  @Override
  void submit() {
    RemoteMemory memory = Send.readableBy(messenger, messenger.peers.get(send.peer), send.data());
    exposed = memory == null ? null : messenger.oneSided.register(memory, send.data(), Access.READ);
    announce(0, exposed == null ? new byte[0] : exposed.describe().encode());
  }

  /** It is announced. */
  @Override
  Behavior<RequestEvent> first() {
    return behavior(
        event ->
            switch (event) {
              case Accepted share -> moveShare(share, 0);
              case Fetched(long receiveId, long bytes) -> {
                partner = receiveId;
                yield confirm(bytes);
              }
              case Withdraw _ -> askBack();
              case Refused(var failure) -> end(failure);
              case Failed(var failure) -> end(failure);
              case Demanded _, Faulted _, Written _, Moved _ -> unexpected(event, "announced");
            });
  }

  /** {@code fetched} is how many bytes the receiver has said that it got, here and below. */
  private Behavior<RequestEvent> moving(Accepted share, long fetched) {
    long bytes = share.to() - share.from();
    return behavior(
        event ->
            switch (event) {
              case Written _ -> {
                messenger.counters.streamedBytes += bytes;
                yield awaitGet(share.from(), fetched);
              }
              case Moved(var problem) ->
                  moved(
                      problem,
                      () -> {
                        messenger.counters.putBytes += bytes;
                        return awaitGet(share.from(), fetched);
                      });
              case Fetched(long _, long soFar) -> moving(share, soFar);
              case Withdraw _ -> Behaviors.same();
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> fault(problem);
              case Accepted _, Demanded _, Refused _ -> unexpected(event, "moving its share");
            });
  }

  private Behavior<RequestEvent> awaitingGet(long toFetch, long fetched) {
    return behavior(
        event ->
            switch (event) {
              case Fetched(long _, long soFar) -> awaitGet(toFetch, soFar);
              // This side declined, but the receiver cannot get after all.
              case Accepted again -> moveShare(again, fetched);
              case Withdraw _ -> Behaviors.same();
              case Failed(var failure) -> end(failure);
              case Demanded _, Refused _, Faulted _, Written _, Moved _ ->
                  unexpected(event, "awaiting the get");
            });
  }

  private Behavior<RequestEvent> moveShare(Accepted share, long fetched) {
    partner = share.receiveId();
    if (share.to() == 0) {
      return end(null);
    }
    if (share.mayDecline() && !messenger.caretaker.isAttended()) {
      channel.sendControl(new Frame(FrameKind.DECLINE, partner, 0));
      return awaitingGet(share.to(), fetched);
    }
    if (!startPut(share)) {
      submitData(Outgoing.stream(partner, send, share.from(), share.to()));
    }
    return moving(share, fetched);
  }

  private boolean startPut(Accepted share) {
    RemoteSegments segments = share.segments();
    Route route = segments == null ? null : channel.routes.by(segments.backend());
    if (segments == null || route == null) {
      return false;
    }
    Layout local = send.data().slice(share.from(), share.to() - share.from());
    return startWalk(new Walk.Plan(Walk.Direction.PUT, route, local, segments, 0));
  }

  private Behavior<RequestEvent> awaitGet(long toFetch, long fetched) {
    return fetched < toFetch ? awaitingGet(toFetch, fetched) : confirm(fetched);
  }

  /** Neither a get nor a stream proves anything until the sender has seen its memory alive. */
  private Behavior<RequestEvent> confirm(long fetched) {
    if (fetched > 0 && (exposed == null || !exposed.isAlive())) {
      return fault(Layout.CLOSED_ARENA);
    }
    messenger.counters.getBytes += fetched;
    channel.sendControl(new Frame(FrameKind.CONFIRM, partner, 0));
    return end(null);
  }
}
