package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.channel.Outgoing;
import io.parley.internal.group.Failure;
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
import io.parley.internal.wire.Header;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * The behaviours of an eager send that could not be written at once: deferred while it has no
 * credit, queued, done.
 */
final class EagerSendActor extends SendActor {
  EagerSendActor(Send send) {
    super(send);
  }

  @Override
  void submit() {
    if (channel.findsCreditFor(send.bytes)) {
      submitData(Outgoing.eager(send.envelope(FrameKind.EAGER, 0), send).pay(channel.credit));
    } else {
      announce(Header.DEFERRED, new byte[0]);
      submitData(Outgoing.deferred(send.envelope(FrameKind.EAGER, send.id), send));
    }
  }

  @Override
  Behavior<RequestEvent> first() {
    return announcement == null ? queued() : deferred();
  }

  /** The shortcut: a send to which nothing else has happened needs no actor to end. */
  @Override
  void onWritten() {
    messenger.counters.eagerBytes += send.bytes;
    if (send.mayEndAtOnce()) {
      send.finish(null);
    } else {
      super.onWritten();
    }
  }

  /** Credit may come at any time, so the data can be on its way when another event is handled. */
  private Behavior<RequestEvent> deferred() {
    return behavior(
        event ->
            switch (event) {
              case Written _ -> end(null);
              case Demanded _ -> {
                if (takeBackData()) {
                  Frame frame = send.envelope(FrameKind.EAGER, send.id);
                  frame.flags = Header.DEMANDED;
                  submitData(Outgoing.eager(frame, send));
                }
                yield queued();
              }
              case Withdraw _ -> takeBackData() ? askBack() : Behaviors.same();
              case Refused(var failure) -> takeBackData() ? end(failure) : queued();
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> end(Failure.of(problem));
              case Accepted _, Fetched _, Moved _ -> unexpected(event, "deferred");
            });
  }

  private Behavior<RequestEvent> queued() {
    return behavior(
        event ->
            switch (event) {
              case Written _ -> end(null);
              case Withdraw _ -> Behaviors.same(); // Too late: it is begun, or matched.
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> end(Failure.of(problem));
              case Accepted _, Demanded _, Refused _, Fetched _, Moved _ ->
                  unexpected(event, "queued");
            });
  }

  private boolean takeBackData() {
    return requireNonNull(data).takeBack();
  }
}
