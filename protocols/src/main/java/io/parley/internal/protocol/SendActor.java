package io.parley.internal.protocol;

import io.parley.internal.layout.Layout;
import io.parley.internal.protocol.RequestEvent.Accepted;
import io.parley.internal.protocol.RequestEvent.Demanded;
import io.parley.internal.protocol.RequestEvent.Failed;
import io.parley.internal.protocol.RequestEvent.Faulted;
import io.parley.internal.protocol.RequestEvent.Fetched;
import io.parley.internal.protocol.RequestEvent.ForSend;
import io.parley.internal.protocol.RequestEvent.Moved;
import io.parley.internal.protocol.RequestEvent.Withdraw;
import io.parley.internal.protocol.RequestEvent.Written;
import io.parley.internal.remote.RegisteredLayout;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.remote.Walk;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * A send's behaviours. Eager: deferred if it has no credit, queued, done. Rendezvous: announced,
 * moving its share (by put or stream), awaiting finish (of the receiver's get), done.
 */
final class SendActor extends RequestActor {
  private final Send send;

  /** How many bytes the receiver has said that it got. */
  private long fetched;

  SendActor(Send send, @Nullable RegisteredLayout offered) {
    super(send);
    this.send = send;
    this.exposed = offered;
  }

  Behavior<RequestEvent> queued() {
    return state(
        event ->
            switch (event) {
              case Written _ -> {
                messenger.counters.eagerBytes += send.bytes;
                yield end(null);
              }
              case Withdraw _, Demanded _ -> Behaviors.same(); // Its data is on the way already.
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> end(Failure.of(problem));
              case Accepted _, Fetched _, Moved _ -> unexpected(event, "queued");
            });
  }

  Behavior<RequestEvent> deferred() {
    return state(
        event ->
            switch (event) {
              case Demanded _ -> {
                send.queueDeferredData(Header.DEMANDED, 0);
                yield queued();
              }
              case Withdraw _ -> askBack();
              case Failed(var failure) -> end(failure);
              case Accepted _, Fetched _, Faulted _, Written _, Moved _ ->
                  unexpected(event, "deferred");
            });
  }

  Behavior<RequestEvent> announced() {
    return state(
        event ->
            switch (event) {
              case Accepted accepted -> moveShare(accepted);
              case Fetched(long receiveId, long bytes) -> {
                partner = receiveId;
                fetched = bytes;
                yield confirm();
              }
              case Withdraw _ -> askBack();
              case Failed(var failure) -> end(failure);
              case Faulted _, Written _, Moved _, Demanded _ -> unexpected(event, "announced");
            });
  }

  private Behavior<RequestEvent> moving(Accepted share) {
    long bytes = share.to() - share.from();
    return state(
        event ->
            switch (event) {
              case Written _ -> {
                messenger.counters.streamedBytes += bytes;
                yield share.from() == 0 && share.segments() == null
                    ? end(null)
                    : finish(share.from());
              }
              case Moved(var problem) ->
                  moved(
                      problem,
                      () -> {
                        messenger.counters.putBytes += bytes;
                        return finish(share.from());
                      });
              case Fetched(long _, long soFar) -> {
                fetched = soFar;
                yield Behaviors.same();
              }
              case Withdraw _ -> Behaviors.same();
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> fault(problem);
              case Accepted _, Demanded _ -> unexpected(event, "moving its share");
            });
  }

  private Behavior<RequestEvent> awaitingFinish(long toFetch) {
    return state(
        event ->
            switch (event) {
              case Fetched(long _, long soFar) -> {
                fetched = soFar;
                yield finish(toFetch);
              }
              case Accepted again ->
                  moveShare(again); // Declined, but the receiver cannot get after all.
              case Withdraw _ -> Behaviors.same();
              case Failed(var failure) -> end(failure);
              case Faulted _, Written _, Moved _, Demanded _ ->
                  unexpected(event, "awaiting finish");
            });
  }

  private Behavior<RequestEvent> askBack() {
    Frame frame = send.address(new Frame(FrameKind.WITHDRAW), FrameKind.WITHDRAW);
    frame.origin = send.id;
    channel.submit(Outgoing.envelope(frame));
    return Behaviors.same();
  }

  private Behavior<RequestEvent> moveShare(Accepted share) {
    partner = share.receiveId();
    if (share.to() == 0) {
      return end(null);
    }
    if (share.mayDecline() && !messenger.isAttended()) {
      channel.submitControl(Channel.frame(FrameKind.DECLINE, partner, 0));
      return awaitingFinish(share.to());
    }
    if (!startPut(share)) {
      send.outgoing = Outgoing.stream(send, partner, share.from(), share.to());
      channel.submit(send.outgoing);
    }
    return moving(share);
  }

  private boolean startPut(Accepted share) {
    RemoteSegments segments = share.segments();
    Route route = segments == null ? null : channel.routes.by(segments.backend());
    if (segments == null || route == null) {
      return false;
    }
    Layout local = send.data.slice(share.from(), share.to() - share.from());
    return startWalk(new Walk.Plan(Walk.Direction.PUT, route, local, segments, 0));
  }

  private Behavior<RequestEvent> finish(long toFetch) {
    return fetched < toFetch ? awaitingFinish(toFetch) : confirm();
  }

  /** A get proves nothing until the sender has seen its memory alive afterwards. */
  private Behavior<RequestEvent> confirm() {
    if (fetched > 0 && (exposed == null || !exposed.isAlive())) {
      return fault(Layout.CLOSED_ARENA);
    }
    messenger.counters.getBytes += fetched;
    channel.submitControl(Channel.frame(FrameKind.CONFIRM, partner, 0));
    return end(null);
  }

  private Behavior<RequestEvent> state(Function<ForSend, Behavior<RequestEvent>> handler) {
    return messenger.state(event -> handler.apply((ForSend) event));
  }
}
