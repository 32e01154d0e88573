package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** A channel's behaviours: unconnected, connecting, connected, closing, and closed or failed. */
final class ChannelActor {
  /** Bounds the last reads from a peer that is said to be gone but still writes. */
  private static final int MAX_FINAL_READS = 1 << 20;

  sealed interface Command {}

  record Submit(Outgoing outgoing) implements Command {}

  /** The peer has connected to us. */
  record Open() implements Command {}

  /** Sent at each poll while the queue is not empty. */
  record Tick() implements Command {}

  /** This endpoint is closing. */
  record Close() implements Command {}

  /** The peer's last frame has been read. */
  record Goodbye() implements Command {}

  record Lost(Departure departure) implements Command {}

  /** The peer has gone and is forgotten, so nothing more will be said to this actor. */
  record Stop() implements Command {}

  @FunctionalInterface
  private interface Handler {
    Behavior<Command> handle(Command command) throws LinkException;
  }

  private final Channel channel;
  private final Messenger messenger;
  private final Outbox outbox;

  ChannelActor(Channel channel) {
    this.channel = channel;
    this.messenger = channel.messenger;
    this.outbox = channel.outbox;
  }

  Behavior<Command> unconnected() {
    return state(
        command ->
            switch (command) {
              case Submit(var outgoing) -> {
                Link link = connect();
                outbox.add(outgoing);
                yield connecting(link);
              }
              case Open _ -> connecting(connect());
              case Tick _, Goodbye _, Stop _ -> Behaviors.same();
              case Close _ -> closed();
              case Lost(var departure) -> fail(departure);
            });
  }

  private Behavior<Command> connecting(Link link) {
    channel.state = "connecting";
    return state(
        command ->
            switch (command) {
              case Submit(var outgoing) -> {
                outbox.add(outgoing);
                yield Behaviors.same();
              }
              case Open _, Stop _ -> Behaviors.same();
              case Tick _ -> link.finishConnect() ? connected(link) : Behaviors.same();
              case Close _ -> sayGoodbye(link);
              case Goodbye _ -> answerGoodbye(link);
              case Lost(var departure) -> fail(departure);
            });
  }

  private Behavior<Command> connected(Link link) throws LinkException {
    channel.state = "connected";
    messenger.monitor.connected(channel.peer);
    messenger.noteActivity();
    outbox.flush(link);
    channel.direct = messenger.tuning.shortcut() ? link : null;
    return state(
        command ->
            switch (command) {
              case Submit(var outgoing) -> {
                outbox.add(outgoing);
                outbox.flush(link);
                yield Behaviors.same();
              }
              case Open _, Stop _ -> Behaviors.same();
              case Tick _ -> {
                outbox.flush(link);
                yield Behaviors.same();
              }
              case Close _ -> sayGoodbye(link);
              case Goodbye _ -> answerGoodbye(link);
              case Lost(var departure) -> fail(departure);
            });
  }

  /** Closed once our goodbye is written and the peer's is read: each acknowledges the other. */
  private Behavior<Command> closing(Link link, boolean answered) throws LinkException {
    channel.state = "closing";
    if (link.finishConnect()) {
      outbox.flush(link);
    }
    if (answered && outbox.isEmpty()) {
      return closed();
    }
    return state(
        command ->
            switch (command) {
              case Submit _, Open _, Close _ -> Behaviors.same();
              case Tick _ -> closing(link, answered);
              case Stop _ -> {
                closed();
                yield Behaviors.stopped();
              }
              case Goodbye _ -> {
                // The peer still waits for our goodbye, and reads whatever is queued before it.
                messenger.departed(channel, Departure.left(channel.peer));
                yield closing(link, true);
              }
              case Lost(var departure) -> fail(departure);
            });
  }

  /** Requests see {@link Channel#departure} and end without a word to this actor. */
  private Behavior<Command> closed() {
    channel.state = channel.departure != null && channel.departure.dead() ? "failed" : "closed";
    channel.direct = null;
    outbox.clear();
    channel.routes.close();
    messenger.channels.disconnect(channel);
    return state(command -> command instanceof Stop ? Behaviors.stopped() : Behaviors.same());
  }

  private Link connect() throws LinkException {
    Link link = messenger.channels.connect(channel);
    var hello = new Frame(FrameKind.HELLO);
    hello.tag = Header.WIRE_VERSION;
    hello.total = messenger.tuning.creditBytes();
    outbox.add(Outgoing.control(hello.carry(messenger.oneSided.addresses())));
    return link;
  }

  private Behavior<Command> sayGoodbye(Link link) throws LinkException {
    channel.direct = null;
    outbox.add(Outgoing.goodbye());
    return closing(link, false);
  }

  private Behavior<Command> answerGoodbye(Link link) throws LinkException {
    channel.direct = null;
    messenger.departed(channel, Departure.left(channel.peer));
    outbox.dropUnstarted();
    outbox.add(Outgoing.goodbye());
    return closing(link, true);
  }

  private Behavior<Command> fail(Departure departure) {
    channel.direct = null;
    // What the peer sent before it went is still received.
    for (int reads = 0; reads < MAX_FINAL_READS && channel.read() > 0; reads++) {
      messenger.noteActivity();
    }
    messenger.departed(
        channel, channel.inbox.saidGoodbye() ? Departure.left(channel.peer) : departure);
    return closed();
  }

  private Behavior<Command> state(Handler handler) {
    return messenger.state(
        command -> {
          channel.unhandled--;
          try {
            return handler.handle(command);
          } catch (LinkException broken) {
            return fail(channel.departureBy(broken));
          }
        });
  }
}
