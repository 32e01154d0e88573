package io.parley.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.remote.Routes;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint keeps for one peer, and the way in to that peer's {@link ChannelActor}. The
 * shortcut lives here: while the actor has nothing to do, a write need not wait for it.
 */
final class Channel {
  static final int WHOLE = -1;

  private static final int MAX_CAUSE_CHARS = Link.CONTROL_PAYLOAD_BYTES / 4;
  private static final int RESUMED_PER_POLL = 256;
  private static final ChannelActor.Tick TICK = new ChannelActor.Tick();

  final Messenger messenger;
  final int peer;
  final Credit credit;
  final Routes routes;
  final Outbox outbox = new Outbox(this);
  final Inbox inbox;

  /** Eager sends that wait for credit, oldest first. Their envelopes have gone ahead. */
  final SequencedSet<Send> deferredSends = new LinkedHashSet<>();

  /** Deferred messages that a receive has matched since the last poll. */
  private final ArrayDeque<EagerArrival> demands = new ArrayDeque<>();

  /** The bytes of notices from this peer that wait for their contexts to open. */
  long earlyNoticeBytes;

  /** Set once, when the peer is gone. */
  @Nullable Departure departure;

  /** The link, from the start of the connect until it is closed. */
  @Nullable Link link;

  /** The link again, while the actor allows the shortcut. */
  @Nullable Link direct;

  /** The name of the actor's behaviour, for people to read. */
  String state = "unconnected";

  long framesWritten;
  long framesRead;

  /** Commands in the actor's mailbox. */
  int unhandled;

  /** On the channel to oneself: messages that are on their way, and could meet a wildcard. */
  int unreadOwnMessages;

  private final Frame scratch = new Frame(FrameKind.EAGER);
  private @Nullable Mailslot<ChannelActor.Command> actor;

  Channel(Messenger messenger, int peer) {
    this.messenger = messenger;
    this.peer = peer;
    this.credit = new Credit(messenger.tuning.creditBytes());
    this.routes = new Routes(messenger.oneSided);
    this.inbox = new Inbox(this, messenger);
  }

  static Frame frame(FrameKind kind, long target, long origin) {
    var frame = new Frame(kind);
    frame.target = target;
    frame.origin = origin;
    return frame;
  }

  static Frame abortFrame(long target, long origin, String why) {
    String cause = why.substring(0, Math.min(why.length(), MAX_CAUSE_CHARS));
    return frame(FrameKind.ABORT, target, origin).carry(cause.getBytes(UTF_8));
  }

  void countOwnMessages(int change) {
    unreadOwnMessages += change;
    messenger.matcher.recheck();
  }

  boolean isUsed() {
    return actor != null;
  }

  boolean spendCredit(long bytes) {
    // A rank that only sends would otherwise never see its credit come back.
    return credit.spend(bytes) || (read() > 0 && credit.spend(bytes));
  }

  void returnCredit(long bytes) {
    long due = credit.consume(bytes);
    if (due > 0) {
      var frame = new Frame(FrameKind.CREDIT);
      frame.total = due;
      submitControl(frame);
    }
  }

  /**
   * The shortcut: writes a message as one frame if nothing is ahead of it.
   *
   * @return {@link #WHOLE}, or how many bytes of the frame the link took
   */
  int writeAtOnce(
      Layout data,
      ElementType type,
      long context,
      int tag,
      int call,
      long callBytes,
      long announcedId) {
    Link idle = unhandled == 0 && outbox.isEmpty() ? direct : null;
    long bytes = data.bytes();
    if (idle == null || bytes > idle.pieceBytes(bytes)) {
      return 0;
    }
    scratch.type = type;
    scratch.context = context;
    scratch.tag = tag;
    scratch.call = call;
    scratch.callBytes = callBytes;
    scratch.origin = announcedId;
    scratch.carry(data, 0, (int) bytes);
    try {
      int written = idle.write(scratch, 0);
      if (written < scratch.bytes()) {
        return written;
      }
      messenger.counters.eagerBytes += bytes;
      framesWritten++;
      return WHOLE;
    } catch (LinkException broken) {
      lose(broken);
      return 0;
    } catch (IllegalStateException _) {
      return 0; // The arena is closed. The queue meets that too, and fails the send.
    } finally {
      scratch.carry(Layout.EMPTY, 0, 0);
    }
  }

  /** Queues an eager send, of whose only frame the link may have taken a part. */
  void queueEager(Send send, int written) {
    messenger.slots.add(send);
    send.outgoing = Outgoing.eager(send, 0, written);
    submit(send.outgoing);
  }

  void submitControl(Frame frame) {
    submit(Outgoing.control(frame));
  }

  /** No receive will come for an announced message. */
  void refuseSend(long sendId) {
    Frame abort = frame(FrameKind.ABORT, sendId, 0);
    abort.flags = Header.CLOSING;
    submitControl(abort);
  }

  /** The data is often in the link already, so the demand waits until the link has been read. */
  void demandSoon(EagerArrival matched) {
    demands.add(matched);
  }

  /** Whether a poll has something to write. */
  boolean hasWork() {
    return !outbox.isEmpty() || !demands.isEmpty() || canResumeASend();
  }

  private boolean canResumeASend() {
    return !deferredSends.isEmpty() && credit.covers(deferredSends.getFirst().bytes);
  }

  private void resumeSends() {
    for (int left = RESUMED_PER_POLL;
        left > 0 && unhandled == 0 && outbox.isEmpty() && canResumeASend();
        left--) {
      Send send = deferredSends.removeFirst();
      credit.spend(send.bytes);
      messenger.noteActivity();
      send.resume(this);
    }
  }

  void submitAbort(long target, long origin, String why) {
    submitControl(abortFrame(target, origin, why));
  }

  void submit(Outgoing outgoing) {
    if (direct == null || unhandled > 0) {
      tell(new ChannelActor.Submit(outgoing));
      return;
    }
    outbox.add(outgoing);
    flush(direct);
  }

  /** Reads what has come, and lets the actor continue what it could not finish. */
  void poll() {
    read();
    while (!demands.isEmpty()) {
      messenger.noteActivity();
      demands.remove().demand();
    }
    if (!deferredSends.isEmpty()) {
      resumeSends();
    }
    if (unhandled == 0 && !outbox.isEmpty()) {
      if (direct == null) {
        tell(TICK);
      } else {
        flush(direct);
      }
    }
  }

  int read() {
    if (link == null || inbox.hasEnded()) {
      return 0;
    }
    try {
      int frames = link.read(inbox);
      if (frames > 0) {
        framesRead += frames;
        messenger.noteActivity();
      }
      return frames;
    } catch (LinkException broken) {
      if (!inbox.hasEnded()) {
        inbox.end();
        lose(broken);
      }
      return 0;
    }
  }

  /** The peer broke the protocol. */
  void reject(String problem) {
    inbox.end();
    tell(new ChannelActor.Lost(Departure.died(peer, "cannot be understood: " + problem)));
  }

  /** A broken link is often the first sign of a departure, which is then the better cause. */
  Departure departureBy(LinkException broken) {
    Departure known = messenger.transport.departureOf(peer);
    return known != null ? known : Departure.died(peer, "is cut off: " + broken.getMessage());
  }

  void tell(ChannelActor.Command command) {
    if (actor == null) {
      actor = new Mailslot<>(messenger.root, new ChannelActor(this).unconnected());
    }
    unhandled++;
    actor.tell(command);
  }

  private void flush(Link connected) {
    try {
      outbox.flush(connected);
    } catch (LinkException broken) {
      lose(broken);
    }
  }

  private void lose(LinkException broken) {
    direct = null;
    tell(new ChannelActor.Lost(departureBy(broken)));
  }
}
