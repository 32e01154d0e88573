package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.FasterWay;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RegisteredLayout;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.remote.Walk;
import io.parley.internal.request.RequestEvent.Announced;
import io.parley.internal.request.RequestEvent.Arrived;
import io.parley.internal.request.RequestEvent.Confirmed;
import io.parley.internal.request.RequestEvent.Declined;
import io.parley.internal.request.RequestEvent.Failed;
import io.parley.internal.request.RequestEvent.Faulted;
import io.parley.internal.request.RequestEvent.ForReceive;
import io.parley.internal.request.RequestEvent.Moved;
import io.parley.internal.wire.Backend;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/**
 * A receive's behaviours: matched, getting (its own share), awaiting confirmation (of all that has
 * moved), done.
 */
final class ReceiveActor extends RequestActor {
  /** Shares are cut at a page, so that the two copiers share no cache line. */
  private static final long SHARE_ALIGNMENT = 4096;

  private final Receive receive;
  private @Nullable RemoteSegments source;

  /** How many bytes this side has got; the sender's share follows them. */
  private long fetched;

  /** What wants to know how long this transfer takes. */
  private @Nullable FasterWay timing;

  private long beganNs;

  ReceiveActor(Receive receive) {
    super(receive);
    this.receive = receive;
  }

  Behavior<RequestEvent> matched() {
    return behavior(
        event ->
            switch (event) {
              case Arrived _ -> end(receive.misfit);
              case Announced(var announcement) -> answer(announcement);
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> fault(problem);
              case Moved _, Declined _, Confirmed _ -> unexpected(event, "matched");
            });
  }

  private Behavior<RequestEvent> getting(long upTo, boolean declined) {
    return behavior(
        event ->
            switch (event) {
              case Moved(var problem) ->
                  moved(
                      problem,
                      () -> {
                        fetched = upTo;
                        Frame frame = new Frame(FrameKind.FETCHED, partner, receive.id);
                        frame.total = fetched;
                        channel.sendControl(frame);
                        return declined ? getRest() : awaitingConfirmation();
                      });
              case Declined _ -> getting(upTo, true);
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> fault(problem);
              case Announced _, Arrived _, Confirmed _ -> unexpected(event, "getting");
            });
  }

  private Behavior<RequestEvent> awaitingConfirmation() {
    return behavior(
        event ->
            switch (event) {
              case Confirmed _ -> {
                if (exposed == null && receive.missingBytes() > 0) {
                  yield unexpected(event, "short of data");
                }
                if (exposed != null && !exposed.isAlive()) {
                  yield end(Failure.of(Layout.CLOSED_ARENA));
                }
                if (timing != null) {
                  timing.note(
                      exposed == null, receive.bytes, messenger.caretaker.nowNs() - beganNs);
                }
                messenger.counters.getBytes += fetched;
                messenger.counters.putBytes += receive.missingBytes();
                yield end(receive.misfit);
              }
              case Declined _ -> getRest();
              case Failed(var failure) -> end(failure);
              case Faulted(var problem) -> fault(problem);
              case Announced _, Arrived _, Moved _ -> unexpected(event, "awaiting confirmation");
            });
  }

  @Override
  void stopPayload() {
    receive.stopPayload();
  }

  private Behavior<RequestEvent> answer(Announcement announcement) {
    partner = announcement.sendId();
    long bytes = receive.bytes;
    if (bytes == 0) {
      accept(0, null, false);
      return end(receive.misfit);
    }
    RemoteSegments offered = announcement.segments;
    source = offered == null || channel.routes.by(offered.backend()) == null ? null : offered;
    RemoteMemory writable =
        messenger.oneSided.choose(receive.into.slice(0, bytes), Access.WRITE, channel.routes);
    Backend toRead = source == null ? null : source.backend();
    Backend toWrite = writable == null ? null : writable.backend();
    return switch (messenger.inTransfer.holdsSends()
        ? messenger.table.chooseInExchange(bytes, toRead, toWrite)
        : messenger.table.choose(bytes, toRead, toWrite)) {
      case STREAM -> askForStream(false);
      case STREAM_OR_GET -> askForStream(true);
      case GET -> getRest();
      case PUT -> share(0, requireNonNull(writable));
      case SPLIT -> splitOrStream(requireNonNull(writable));
    };
  }

  private Behavior<RequestEvent> splitOrStream(RemoteMemory writable) {
    // Beside other transfers, its time would say nothing about its protocol.
    if (writable.backend() == Backend.MAPPED && messenger.inTransfer.inUse() == 1) {
      timing = messenger.peers.get(receive.peer).splitOrStream(receive.bytes);
      beganNs = messenger.caretaker.nowNs();
      if (timing.takesOther()) {
        return askForStream(true);
      }
    }
    return share(receive.bytes / 2 / SHARE_ALIGNMENT * SHARE_ALIGNMENT, writable);
  }

  /** Gets the bytes before {@code cut}, and asks the sender to put the rest. */
  private Behavior<RequestEvent> share(long cut, RemoteMemory writable) {
    Layout rest = receive.into.slice(cut, receive.bytes - cut);
    RegisteredLayout registered = messenger.oneSided.register(writable, rest, Access.WRITE);
    if (registered == null) {
      return askForStream(false);
    }
    if (cut > 0 && !startGet(cut)) {
      registered.release();
      return askForStream(false);
    }
    exposed = registered;
    accept(cut, registered, source != null);
    return cut > 0 ? getting(cut, false) : awaitingConfirmation();
  }

  private Behavior<RequestEvent> getRest() {
    receive.expectStream(0, 0);
    return startGet(receive.bytes) ? getting(receive.bytes, false) : askForStream(false);
  }

  private Behavior<RequestEvent> askForStream(boolean mayDecline) {
    accept(fetched, null, mayDecline);
    return awaitingConfirmation();
  }

  private boolean startGet(long upTo) {
    Route route = source == null ? null : channel.routes.by(source.backend());
    if (source == null || route == null || upTo == fetched) {
      return false;
    }
    Layout local = receive.into.slice(fetched, upTo - fetched);
    return startWalk(new Walk.Plan(Walk.Direction.GET, route, local, source, fetched));
  }

  private void accept(long from, @Nullable RegisteredLayout putInto, boolean mayDecline) {
    receive.expectStream(from, receive.bytes);
    Frame frame = new Frame(FrameKind.ACCEPT, partner, receive.id);
    frame.flags = mayDecline ? Header.MAY_DECLINE : 0;
    frame.offset = from;
    frame.total = receive.bytes;
    channel.sendControl(putInto == null ? frame : frame.carry(putInto.describe().encode()));
  }

  private Behavior<RequestEvent> behavior(Function<ForReceive, Behavior<RequestEvent>> handler) {
    return messenger.supervisor.behavior(event -> handler.apply((ForReceive) event));
  }
}
