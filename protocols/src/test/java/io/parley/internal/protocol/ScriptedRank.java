package io.parley.internal.protocol;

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
    var observer =
        new Observer() {
          @Override
          public void ended(PeerOperation operation, Failure failure) {
            ended.add(operation);
          }
        };
    messenger = new Messenger(tuning, this, oneSided, root, () -> true, observer, Monitor.NONE);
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
    return messenger.channel(peer).credit;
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

  private static <T extends Operation> T start(T operation) {
    operation.start();
    return operation;
  }
}
