package io.parley.internal.channel;

import io.parley.internal.actor.LazyActor;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.remote.Routes;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer, and the way in to that peer's {@link ChannelActor}, whose behaviours hold
 * the link and the send queue. There is one shortcut past the actor: while it is connected and has
 * nothing to do, a whole frame may be written at once.
 */
public final class Channel {
  private static final ChannelActor.Tick TICK = new ChannelActor.Tick();

  /** Takes what is not for the channel itself. */
  public interface Listener {
    /** The header and the memory are valid during this call alone. */
    void onFrame(Header header, MemorySegment memory, long offset, int length)
        throws MalformedFrameException;

    /** What takes this frame's payload as it comes, or null to have the frame whole. */
    Link.@Nullable Remainder onFrameStart(Header header, int length) throws MalformedFrameException;

    /** As {@link Link.Reader#wantsPause}. */
    boolean wantsPause();

    void onConnect();

    /** Everything that the peer sent has been passed on. */
    void onDeparture(Departure departure);
  }

  /** Whole frames, since the channel began. */
  public record Traffic(long written, long read) {}

  public final int peer;
  public final Credit credit;
  public final Routes routes;
  final Channels channels;
  final Listener listener;
  final FrameReader reader;

  /** The actor's present behaviour. */
  ChannelActor behavior = new ChannelActor.Unconnected(this);

  /** Commands that the actor has been told and has not finished with. */
  int unhandled;

  private final Frame eager = new Frame(FrameKind.EAGER);
  private @Nullable LazyActor<ChannelActor.Command> actor;
  private long framesWritten;
  private long framesRead;

  public Channel(Channels channels, int peer, Listener listener) {
    this.channels = channels;
    this.peer = peer;
    this.listener = listener;
    this.credit = new Credit(channels.creditBytes);
    this.routes = new Routes(channels.oneSided);
    this.reader = new FrameReader(this);
  }

  /** The header for {@link #writeEager}, whose envelope the caller fills in. */
  public Header nextEnvelope() {
    return eager;
  }

  /**
   * Sends a message through the shortcut, if it is one frame and has credit.
   *
   * @return whether the link has taken it
   */
  public boolean writeEager(Layout data) {
    Link link = idleLink();
    long bytes = data.bytes();
    if (link == null
        || (bytes > Link.CONTROL_PAYLOAD_BYTES && bytes > pieceBytes(link, bytes, false))
        || !credit.covers(bytes)) {
      return false;
    }
    try {
      if (!writeAtOnce(link, eager.carry(data, 0, (int) bytes))) {
        return false;
      }
      credit.spend(bytes);
      return true;
    } catch (IllegalStateException _) {
      return false; // The arena is closed. The queue meets that too, and fails the send.
    } finally {
      eager.carry(null, 0, 0);
    }
  }

  /** Sends a frame that may pass queued messages. */
  public void sendControl(Frame frame) {
    submit(Outgoing.control(frame));
  }

  /** Writes a single frame through the shortcut if it can, and otherwise leaves it to the actor. */
  public void submit(Outgoing outgoing) {
    Link link = idleLink();
    if (link != null && outgoing.sender == null && writeAtOnce(link, outgoing.frame)) {
      outgoing.advance();
      channels.activity++;
    } else {
      tell(new ChannelActor.Submit(outgoing));
    }
  }

  /**
   * Whether an eager message has credit. A rank that only sends must look for what has returned.
   */
  public boolean findsCreditFor(long bytes) {
    return credit.covers(bytes) || (read() > 0 && credit.covers(bytes));
  }

  /** An eager message from the peer has been consumed. */
  public void returnCredit(long bytes) {
    long due = credit.consume(bytes);
    if (due > 0) {
      var frame = new Frame(FrameKind.CREDIT);
      frame.total = due;
      sendControl(frame);
    }
  }

  /** The peer has connected to this endpoint. */
  public void open() {
    tell(new ChannelActor.Open());
  }

  /** Flushes the queue, and says goodbye. */
  public void close() {
    tell(new ChannelActor.Close());
  }

  /** The peer is gone. What it sent before is still read. */
  public void lose(Departure departure) {
    tell(new ChannelActor.Lost(departure));
  }

  /** Drops the link, and whatever is still in it. */
  public void sever(Departure departure) {
    reader.stop();
    lose(departure);
  }

  /** The peer broke the protocol. */
  public void reject(String problem) {
    sever(Departure.died(peer, "cannot be understood: " + problem));
  }

  /** Whether it has an actor, as it does from its first use on. */
  public boolean isUsed() {
    return actor != null;
  }

  public boolean hasUnhandledCommands() {
    return unhandled > 0;
  }

  /** The name of its actor's behaviour. */
  public String state() {
    return behavior.getClass().getSimpleName().toLowerCase(Locale.ROOT);
  }

  public Traffic traffic() {
    return new Traffic(framesWritten, framesRead);
  }

  /** Reads what has come, and lets the actor go on with its queue. */
  void poll() {
    read();
    if (unhandled == 0 && behavior.hasFramesToWrite()) {
      tell(TICK);
    }
  }

  /** Payload never enters a mailbox, so frames are read here, by whoever polls. */
  int read() {
    if (!(behavior instanceof ChannelActor.Linked linked) || !reader.isOpen()) {
      return 0;
    }
    try {
      int frames = linked.link.read(reader);
      if (frames > 0) {
        framesRead += frames;
        channels.activity++;
      }
      return frames;
    } catch (LinkException broken) {
      if (reader.isOpen()) {
        sever(departureBy(broken));
      }
      return 0;
    }
  }

  /** {@code exchanging} says whether this side is receiving a long message too. */
  int pieceBytes(Link link, long messageBytes, boolean exchanging) {
    return exchanging || channels.crowded
        ? link.busyPieceBytes(messageBytes)
        : link.pieceBytes(messageBytes);
  }

  boolean write(Link link, Frame frame) throws LinkException {
    boolean taken = link.write(frame);
    framesWritten += taken ? 1 : 0;
    return taken;
  }

  /** A broken link is often the first sign of a departure, which is then the better cause. */
  Departure departureBy(LinkException broken) {
    Departure known = channels.transport.departureOf(peer);
    if (known != null) {
      return known;
    }
    if (channels.transport.isLeaving(peer)) {
      return new Departure(peer, false, "(" + channels.transport.nameOf(peer) + ") has shut down");
    }
    String silence = channels.transport.ownSilence();
    return Departure.died(
        peer, "is cut off: " + broken.getMessage() + (silence == null ? "" : ", after " + silence));
  }

  void tell(ChannelActor.Command command) {
    if (behavior instanceof ChannelActor.Ended) {
      return;
    }
    if (actor == null) {
      actor = channels.supervisor.spawn(behavior);
    }
    unhandled++;
    actor.tell(command);
  }

  private @Nullable Link idleLink() {
    return unhandled == 0 && behavior instanceof ChannelActor.Connected idle && channels.shortcut
        ? idle.link
        : null;
  }

  private boolean writeAtOnce(Link link, Frame frame) {
    try {
      return write(link, frame);
    } catch (LinkException broken) {
      lose(departureBy(broken));
      return false;
    }
  }
}
