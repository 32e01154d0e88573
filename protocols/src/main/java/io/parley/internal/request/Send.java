package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.channel.Outgoing;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import org.apache.pekko.actor.typed.Behavior;
import org.jspecify.annotations.Nullable;

/** A send. Its place in the channel's order is fixed when it starts. */
public final class Send extends PeerOperation implements Outgoing.Sender {
  private final Layout data;
  private final ElementType type;
  private final boolean synchronous;

  /** Chosen when it begins. It holds the behaviours of this send's actor. */
  private @Nullable SendActor protocol;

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
   * Starts a standard send or, with a signature, a step of that collective. One that is finished at
   * once needs no object, and gives null.
   */
  public static @Nullable Send startStandard(
      Messenger messenger,
      Group group,
      Layout data,
      ElementType type,
      int rank,
      int tag,
      int call,
      long callBytes) {
    long context = call == 0 ? group.context() : group.collectiveContext();
    if (sendAtOnce(messenger, group, context, data, type, rank, tag, call, callBytes)) {
      return null;
    }
    var send = new Send(messenger, group, data, type, rank, tag, false);
    send.context = context;
    send.call = call;
    send.callBytes = callBytes;
    send.admit();
    return send;
  }

  @Override
  public void start() {
    if (!synchronous
        && sendAtOnce(messenger, group, context, data, type, rank(), tag, call, callBytes)) {
      end(null);
    } else {
      admit();
    }
  }

  /** The eager routine: writes the message as one frame, if nothing stands in its way. */
  private static boolean sendAtOnce(
      Messenger messenger,
      Group group,
      long context,
      Layout data,
      ElementType type,
      int rank,
      int tag,
      int call,
      long callBytes) {
    Peer peer = messenger.peers.get(group.peerOf(rank));
    if (!group.isOpenTo(peer.id) || !hasRoomFor(messenger) || !isSmall(messenger, peer, data)) {
      return false;
    }
    peer.channel.nextEnvelope().address(type, context, tag, call, callBytes, data.bytes());
    if (!peer.channel.writeEager(data)) {
      return false;
    }
    if (rank == group.rank()) {
      peer.countOwnMessages(1);
    }
    messenger.counters.eagerBytes += data.bytes();
    messenger.observer.sentAtOnce(group, context, rank, tag, data, type);
    return true;
  }

  private static boolean isSmall(Messenger messenger, Peer peer, Layout data) {
    ProtocolTable table = messenger.table;
    if (table.isAlwaysEager(data.bytes())) {
      return true;
    } else if (!table.isEager(data.bytes(), null)) {
      return false;
    }
    RemoteMemory memory = readableBy(messenger, peer, data);
    return table.isEager(data.bytes(), memory == null ? null : memory.backend());
  }

  static @Nullable RemoteMemory readableBy(Messenger messenger, Peer peer, Layout data) {
    return messenger.table.offersGet()
        ? messenger.oneSided.choose(data, Access.READ, peer.channel.routes)
        : null;
  }

  @Override
  void begin() {
    Departure gone = messenger.peers.departureOf(peer, group);
    if (gone != null) {
      finish(group.failureOf(gone));
      return;
    }
    Peer receiver = messenger.peers.get(peer);
    if (rank() == group.rank()) {
      receiver.countOwnMessages(1);
    }
    messenger.inTransfer.add(this);
    protocol =
        !synchronous && isSmall(messenger, receiver, data)
            ? new EagerSendActor(this)
            : new RendezvousSendActor(this);
    protocol.submit();
  }

  /** A send that has an actor leaves the answer to that actor's behaviour. */
  @Override
  public boolean cancel() {
    if (hasEnded()) {
      return false;
    }
    messenger.observer.cancelling(this);
    if (actor == null && requireNonNull(protocol).takeBack()) {
      finish(Failure.CANCELLED);
      return true;
    }
    tell(new RequestEvent.Withdraw());
    return false;
  }

  public ElementType type() {
    return type;
  }

  @Override
  public Layout data() {
    return data;
  }

  /** The id in its announcement; 0 if it was not announced. */
  public long announcedId() {
    return protocol != null && protocol.announcement != null ? id : 0;
  }

  @Override
  public boolean isExchanging() {
    return messenger.inTransfer.holdsReceives();
  }

  @Override
  public void onWritten() {
    requireNonNull(protocol).onWritten();
  }

  @Override
  public void onUnreadable() {
    tell(new RequestEvent.Faulted(Layout.CLOSED_ARENA));
  }

  @Override
  public String describe() {
    return (synchronous ? "synchronous send to " : "send to ") + describeEnvelope();
  }

  @Override
  Behavior<RequestEvent> firstBehavior() {
    return requireNonNull(protocol).first();
  }

  /** A frame of this kind with the envelope. {@code origin} is this send's id, or 0. */
  Frame envelope(FrameKind kind, long origin) {
    var frame = new Frame(kind, 0, origin);
    frame.address(type, context, tag, call, callBytes, bytes);
    return frame;
  }
}
