package io.parley.internal.request;

import io.parley.internal.actor.RootActor;
import io.parley.internal.channel.Credit;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * A real messenger with one peer, on a scripted link and scripted memory. It is its own transport.
 */
final class ScriptedRank implements Transport {
  final ScriptedLink link;
  final ScriptedMemory memory;
  final Messenger messenger;

  /** Every request that has ended, as often as it did. */
  final List<Operation> ended = new ArrayList<>();

  int connects;
  LinkException connectFailure;
  Departure peersDeparture;

  private final Group world;
  private final int peer;

  ScriptedRank(
      int rank,
      Tuning tuning,
      ScriptedLink link,
      ScriptedMemory memory,
      ActorRef<RootActor.Command> root) {
    this.link = link;
    this.memory = memory;
    world = Group.world(rank, 2);
    peer = 1 - rank;
    var limits =
        new OneSided.Limits(/* tokens= */ 2, /* stagingBytes= */ 1024, /* minSegmentBytes= */ 256);
    var oneSided = new OneSided(List.of(memory), limits, (_, _) -> {});
    messenger =
        new Messenger(tuning, this, oneSided, root, new Attendance(true), new Observer() {});
  }

  Send send(Layout data, int tag) {
    return start(new Send(messenger, world, data, ElementType.BYTE, peer, tag, false));
  }

  Send sendSync(Layout data, int tag) {
    return start(new Send(messenger, world, data, ElementType.BYTE, peer, tag, true));
  }

  Receive receive(Layout into, int tag) {
    return start(new Receive(messenger, world, into, ElementType.BYTE, peer, tag));
  }

  Credit credit() {
    return messenger.peers.get(peer).channel.credit;
  }

  @Override
  public Link connect(int to) throws LinkException {
    connects++;
    if (connectFailure != null) {
      throw connectFailure;
    }
    return link;
  }

  @Override
  public Departure departureOf(int other) {
    return peersDeparture;
  }

  @Override
  public void service(long nowNs, Listener listener) {
    if (link.hasIncoming()) {
      listener.arrived(peer);
    }
    if (peersDeparture != null) {
      listener.departed(peersDeparture);
    }
  }

  @Override
  public void abort(String cause) {}

  @Override
  public void close() {}

  private <T extends Operation> T start(T operation) {
    operation.listen(ended::add);
    operation.start();
    return operation;
  }
}
