package io.parley.internal.channel;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.util.function.Function;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.ExtensibleBehavior;
import org.apache.pekko.actor.typed.Signal;
import org.apache.pekko.actor.typed.TypedActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/**
 * A channel's behaviours: unconnected, connecting, connected, backlogged, closing, closed and
 * failed. Each owns what exists in its state, and handles a command by returning the next.
 */
abstract sealed class ChannelActor extends ExtensibleBehavior<ChannelActor.Command>
    implements Function<ChannelActor.Command, Behavior<ChannelActor.Command>> {
  /** Bounds the last reads from a peer that is said to be gone but still writes. */
  private static final int MAX_FINAL_READS = 1 << 20;

  sealed interface Command {}

  record Submit(Outgoing outgoing) implements Command {}

  /** The peer has connected to this endpoint. */
  record Open() implements Command {}

  /** Sent at each poll while the queue has frames to write. */
  record Tick() implements Command {}

  /** This endpoint is closing. */
  record Close() implements Command {}

  /** The peer's last frame has been read. */
  record Goodbye() implements Command {}

  record Lost(Departure departure) implements Command {}

  /** Nothing has been sent or received yet. */
  static final class Unconnected extends ChannelActor {
    Unconnected(Channel channel) {
      super(channel);
    }

    @Override
    ChannelActor on(Command command) throws LinkException {
      return switch (command) {
        case Submit _ -> connect().on(command);
        case Open _ -> connect();
        case Tick _, Goodbye _, Close _, Lost _ ->
            throw new IllegalStateException("a channel that was never used was told " + command);
      };
    }

    private ChannelActor connect() throws LinkException {
      Link link = channel.channels.connect(channel);
      var hello = new Frame(FrameKind.HELLO);
      hello.tag = Header.WIRE_VERSION;
      hello.total = channel.channels.creditBytes;
      var queue = new SendQueue(channel);
      queue.add(Outgoing.control(hello.carry(channel.channels.oneSided.addresses())));
      return new Connecting(channel, link, queue);
    }
  }

  /** The states that have a link, from which frames can be read, and a send queue. */
  abstract static sealed class Linked extends ChannelActor {
    final Link link;
    final SendQueue queue;

    Linked(Channel channel, Link link, SendQueue queue) {
      super(channel);
      this.link = link;
      this.queue = queue;
    }

    /** Writes what can be written, and returns the behaviour that follows from that. */
    abstract ChannelActor flush() throws LinkException;

    @Override
    ChannelActor on(Command command) throws LinkException {
      return switch (command) {
        case Submit(var outgoing) -> {
          queue.add(outgoing);
          yield flush();
        }
        case Tick _ -> flush();
        case Open _ -> this;
        case Close _ -> sayGoodbye(false);
        case Goodbye _ -> {
          channel.listener.onDeparture(Departure.left(channel.peer));
          queue.clear();
          yield sayGoodbye(true);
        }
        case Lost(var departure) -> fail(departure);
      };
    }

    @Override
    final boolean hasFramesToWrite() {
      return queue.hasFramesToWrite();
    }

    @Override
    final void release() {
      channel.channels.disconnect(channel, link);
    }

    private ChannelActor sayGoodbye(boolean answering) throws LinkException {
      queue.dropDeferred();
      queue.add(Outgoing.goodbye());
      return new Closing(channel, link, queue, answering).flush();
    }
  }

  /** Frames collect in the queue until the link is ready. */
  static final class Connecting extends Linked {
    Connecting(Channel channel, Link link, SendQueue queue) {
      super(channel, link, queue);
    }

    @Override
    ChannelActor on(Command command) throws LinkException {
      if (command instanceof Submit(var outgoing)) {
        queue.add(outgoing);
        return this;
      }
      return super.on(command);
    }

    @Override
    ChannelActor flush() throws LinkException {
      if (!link.finishConnect()) {
        return this;
      }
      channel.channels.activity++;
      channel.listener.onConnect();
      return new Backlogged(channel, link, queue).flush();
    }
  }

  /** Every frame that could be written has been. Only in this state is the shortcut open. */
  static final class Connected extends Linked {
    Connected(Channel channel, Link link, SendQueue queue) {
      super(channel, link, queue);
    }

    @Override
    ChannelActor flush() throws LinkException {
      return queue.flush(link) ? this : new Backlogged(channel, link, queue);
    }
  }

  /** Frames wait for room in the link, or for their turn. */
  static final class Backlogged extends Linked {
    Backlogged(Channel channel, Link link, SendQueue queue) {
      super(channel, link, queue);
    }

    @Override
    ChannelActor flush() throws LinkException {
      return queue.flush(link) ? new Connected(channel, link, queue) : this;
    }
  }

  /** Closed once our goodbye is written and the peer's is read: each acknowledges the other. */
  static final class Closing extends Linked {
    private final boolean answered;

    Closing(Channel channel, Link link, SendQueue queue, boolean answered) {
      super(channel, link, queue);
      this.answered = answered;
    }

    @Override
    ChannelActor on(Command command) throws LinkException {
      return switch (command) {
        case Submit _, Open _, Close _ -> this;
        case Tick _ -> flush();
        case Goodbye _ -> {
          // The peer still waits for our goodbye, and reads whatever is queued before it.
          channel.listener.onDeparture(Departure.left(channel.peer));
          yield new Closing(channel, link, queue, true).flush();
        }
        case Lost(var departure) -> fail(departure);
      };
    }

    @Override
    ChannelActor flush() throws LinkException {
      if (link.finishConnect() && queue.flush(link) && answered) {
        release();
        return new Closed(channel);
      }
      return this;
    }
  }

  /** The last states. They drop the commands that are left, and then the actor stops. */
  abstract static sealed class Ended extends ChannelActor {
    Ended(Channel channel) {
      super(channel);
    }

    @Override
    final ChannelActor on(Command command) {
      return this;
    }
  }

  /** One side left in good order. */
  static final class Closed extends Ended {
    Closed(Channel channel) {
      super(channel);
    }
  }

  /** The peer died, the link broke, or the peer broke the protocol. */
  static final class Failed extends Ended {
    Failed(Channel channel) {
      super(channel);
    }
  }

  final Channel channel;

  private ChannelActor(Channel channel) {
    this.channel = channel;
  }

  abstract ChannelActor on(Command command) throws LinkException;

  boolean hasFramesToWrite() {
    return false;
  }

  /** Gives up the link, if this state has one. */
  void release() {}

  @Override
  public final Behavior<Command> receive(TypedActorContext<Command> context, Command command) {
    return channel.channels.supervisor.handle(this, command);
  }

  @Override
  public final Behavior<Command> receiveSignal(TypedActorContext<Command> context, Signal signal) {
    return Behaviors.same();
  }

  @Override
  public final Behavior<Command> apply(Command command) {
    ChannelActor next;
    try {
      next = on(command);
    } catch (LinkException broken) {
      next = fail(channel.departureBy(broken));
    }
    if (next != this) {
      channel.behavior = next;
    }
    // Only now, so that nothing which a handler causes can take the shortcut past the queue.
    channel.unhandled--;
    return next instanceof Ended && channel.unhandled == 0 ? Behaviors.stopped() : next;
  }

  final ChannelActor fail(Departure departure) {
    // What the peer sent before it went is still received.
    int reads = 0;
    while (reads < MAX_FINAL_READS && channel.read() > 0) {
      reads++;
    }
    Departure cause = channel.reader.hasReadGoodbye() ? Departure.left(channel.peer) : departure;
    channel.listener.onDeparture(cause);
    release();
    return cause.dead() ? new Failed(channel) : new Closed(channel);
  }
}
