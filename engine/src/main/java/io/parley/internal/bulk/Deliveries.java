package io.parley.internal.bulk;

import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import java.io.DataInput;
import java.io.IOException;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.internal.adapter.ActorRefAdapter;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.util.ByteString;

/**
 * The receiving side of {@code tell}: it fetches a message, reads it, and puts it in its mailbox.
 */
final class Deliveries {
  private final ActorSystem<?> system;
  private final ClusterNode node;
  private final Parcels parcels;
  private final Transfers transfers;
  private final Budget budget;

  Deliveries(ActorSystem<?> system, ClusterNode node, Parcels parcels, Transfers transfers) {
    this.system = system;
    this.node = node;
    this.parcels = parcels;
    this.transfers = transfers;
    this.budget = new Budget(node.settings.tellBytesUnderWay);
  }

  static ByteString request(String path, Serialized message, Parcels.Outgoing parcel) {
    return Bulk.Verb.DELIVER.request(
        out -> {
          out.writeUTF(path);
          out.writeInt(message.serializer());
          out.writeUTF(message.manifest());
          parcel.write(out);
        });
  }

  static void checkSize(long bytes, ClusterNode node) {
    if (bytes > node.settings.maxTellBytes) {
      throw new Refusal(
          "the message has %s bytes, and parley.tell.max-message is %s; raise that, or send a reference"
              .formatted(bytes, node.settings.maxTellBytes));
    }
  }

  /** A test's inbox has no actor behind it, and is always alive. */
  @SuppressWarnings("deprecation") // Watching would take an actor, and tell no more.
  static void checkAlive(ActorRef<?> local) {
    if (local instanceof ActorRefAdapter<?> && Adapter.toClassic(local).isTerminated()) {
      throw new Refusal(
          "the actor has stopped, or is the reply address of an ask that has timed out");
    }
  }

  /** Blocks. */
  ByteString deliver(DataInput request) throws IOException {
    Transfers.Ticket ticket = transfers.begin(Transfers.Kind.DELIVERY);
    try {
      ActorRef<Object> to = ActorRefResolver.get(system).resolveActorRef(request.readUTF());
      checkAlive(to);
      int serializer = request.readInt();
      String manifest = request.readUTF();
      long bytes = request.readLong();
      checkSize(bytes, node);
      budget.take(bytes);
      try {
        Object message =
            new Serialized(serializer, manifest, parcels.unpack(bytes, request))
                .read(Adapter.toClassic(system));
        checkAlive(to);
        to.tell(message);
      } finally {
        budget.giveBack(bytes);
      }
      ticket.bytes.set(bytes);
      ticket.end(false);
      return ByteString.emptyByteString();
    } finally {
      ticket.end(true);
    }
  }
}
