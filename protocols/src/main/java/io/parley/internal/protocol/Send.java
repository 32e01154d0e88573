package io.parley.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RegisteredLayout;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** A send. Its place in the channel's order is fixed when it starts. */
public final class Send extends PeerOperation {
  final Layout data;
  final ElementType type;
  private final boolean synchronous;
  private boolean eager;

  /** Whether it is small enough to be eager, but was announced for lack of credit. */
  private boolean deferred;

  /** What this send has in the channel's queue, or had last. */
  @Nullable Outgoing outgoing;

  private @Nullable RegisteredLayout offered;

  public Send(
      Messenger messenger,
      Group group,
      Layout data,
      ElementType type,
      int rank,
      int tag,
      boolean synchronous) {
    super(messenger, group, rank, tag);
    this.data = data;
    this.type = type;
    this.synchronous = synchronous;
    this.bytes = data.bytes();
  }

  /**
   * Starts a standard send. One that the shortcut finishes needs no object, and gives null: to
   * allocate one would cost a fifth of a small message's latency.
   */
  public static @Nullable Send startStandard(
      Messenger messenger, Group group, Layout data, ElementType type, int rank, int tag) {
    return startStep(messenger, group, data, type, rank, tag, 0, 0);
  }

  /** As {@link #startStandard}; with a signature, it is a step of that collective. */
  public static @Nullable Send startStep(
      Messenger messenger,
      Group group,
      Layout data,
      ElementType type,
      int rank,
      int tag,
      int call,
      long callBytes) {
    Channel channel = messenger.channel(group.peerOf(rank));
    long context = call == 0 ? group.context() : group.collectiveContext();
    int written = 0;
    if (messenger.allowsUnseenSends()
        && rank != group.rank()
        && group.standing.isIntact()
        && messenger.table.isAlwaysEager(data.bytes())
        && channel.credit.spend(data.bytes())) {
      written = channel.writeAtOnce(data, type, context, tag, call, callBytes, 0);
      if (written == Channel.WHOLE) {
        return null;
      } else if (written == 0) {
        channel.credit.refund(data.bytes());
      }
    }
    var send = new Send(messenger, group, data, type, rank, tag, false);
    send.context = context;
    send.call = call;
    send.callBytes = callBytes;
    if (written == 0) {
      send.start();
    } else {
      send.eager = true;
      messenger.admit(send);
      channel.queueEager(send, written);
    }
    return send;
  }

  public ElementType type() {
    return type;
  }

  /** The id in its announcement; 0 if it was not announced. */
  public long announcedId() {
    return eager && !deferred ? 0 : id;
  }

  /** Whether its data is queued, or gone, without waiting for an answer. */
  boolean isEager() {
    return eager;
  }

  public Layout data() {
    return data;
  }

  @Override
  void begin() {
    Channel channel = messenger.channel(peer);
    if (rank() == group.rank()) {
      channel.countOwnMessages(1);
    }
    Departure gone = messenger.departureOf(peer, group);
    if (gone != null) {
      finish(group.failureOf(gone));
      return;
    }
    boolean small = !synchronous && suitsEager(channel);
    eager = small && channel.spendCredit(bytes);
    deferred = small && !eager;
    if (eager) {
      int written = channel.writeAtOnce(data, type, context, tag, call, callBytes, 0);
      if (written == Channel.WHOLE) {
        finish(null);
      } else {
        channel.queueEager(this, written);
      }
    } else {
      announce(channel);
    }
  }

  @Override
  public boolean cancel() {
    if (hasEnded()) {
      return false;
    }
    messenger.observer.cancelling(this);
    if (actor != null || (eager && deferred) || requireNonNull(outgoing).hasStarted()) {
      tell(new RequestEvent.Withdraw());
      return false;
    }
    stopPayload();
    if (rank() == group.rank()) {
      messenger.channel(peer).countOwnMessages(-1);
    }
    if (eager) {
      messenger.channel(peer).credit.refund(bytes);
    } else if (offered != null) {
      offered.release();
    }
    finish(Failure.CANCELLED);
    return true;
  }

  @Override
  public String describe() {
    return (synchronous ? "synchronous send to " : "send to ") + describeEnvelope();
  }

  @Override
  Behavior<RequestEvent> firstBehavior() {
    var states = new SendActor(this, offered);
    return eager ? states.queued() : deferred ? states.deferred() : states.announced();
  }

  /** Credit has returned, and has been spent on this deferred send. */
  void resume(Channel channel) {
    int written = channel.writeAtOnce(data, type, context, tag, call, callBytes, id);
    if (written == Channel.WHOLE) {
      finish(null);
    } else {
      queueDeferredData(0, written);
    }
  }

  void queueDeferredData(int flags, int written) {
    eager = true;
    outgoing = Outgoing.eager(this, flags, written);
    messenger.channel(peer).submit(outgoing);
  }

  /** From its first event on, only its actor decides when a deferred send goes. */
  @Override
  void tell(RequestEvent event) {
    stopWaitingForCredit();
    super.tell(event);
  }

  private void stopWaitingForCredit() {
    if (deferred && !eager) {
      messenger.channel(peer).deferredSends.remove(this);
    }
  }

  @Override
  void stopPayload() {
    stopWaitingForCredit();
    if (outgoing != null) {
      outgoing.abandon();
    }
  }

  /** Starts a frame of this kind with the envelope. */
  Frame address(Frame frame, FrameKind kind) {
    frame.reset(kind);
    frame.type = type;
    frame.context = context;
    frame.tag = tag;
    frame.call = call;
    frame.callBytes = callBytes;
    return frame;
  }

  private boolean suitsEager(Channel channel) {
    ProtocolTable table = messenger.table;
    boolean memoryMatters = table.isEager(bytes, null) && !table.isAlwaysEager(bytes);
    RemoteMemory memory = memoryMatters ? readableBy(channel) : null;
    return table.isEager(bytes, memory == null ? null : memory.backend());
  }

  private @Nullable RemoteMemory readableBy(Channel channel) {
    return messenger.table.offersGet()
        ? messenger.oneSided.choose(data, Access.READ, channel.routes)
        : null;
  }

  private void announce(Channel channel) {
    messenger.slots.add(this);
    Frame frame = address(new Frame(FrameKind.ANNOUNCE), FrameKind.ANNOUNCE);
    frame.total = bytes;
    frame.origin = id;
    if (deferred) {
      frame.flags = Header.DEFERRED;
      channel.deferredSends.add(this);
    }
    RemoteMemory memory = deferred ? null : readableBy(channel);
    offered = memory == null ? null : messenger.oneSided.register(memory, data, Access.READ);
    if (offered != null) {
      frame.carry(offered.describe().encode());
    }
    outgoing = Outgoing.envelope(frame);
    channel.submit(outgoing);
  }
}
